package bic

import (
	"context"
	"errors"
)

// evaluationDifferences is the most differences that Evaluate trains each subspace on. It is more than CSU's
// default, because cropped faces are small and vary more.
const evaluationDifferences = 300

// Evaluate trains on a split's training images alone, and ranks the gallery for each probe
// by the MAP distances. top is the number of matches to keep for each probe.
func (e Engine) Evaluate(ctx context.Context, a *Album, s Split, top int) (Identification, error) {
	if len(s.Probes) == 0 {
		return Identification{}, errors.New("no picture is left to identify: " +
			"some people need more pictures than the gallery takes of each")
	}
	pairs, cutoff, err := s.drawPairs()
	if err != nil {
		return Identification{}, err
	}
	model, err := e.Train(ctx, a.Faces, pairs, cutoff)
	if err != nil {
		return Identification{}, err
	}
	d, err := e.Project(ctx, model, a.Faces)
	if err != nil {
		return Identification{}, err
	}
	q := Query{Probes: s.Probes, Gallery: s.Gallery, People: a.People, Top: top}
	return Identify(ctx, d.Source(d.MAP), q)
}

// drawPairs picks the pairs to train on, and the cutoff: the percentage of the eigenvectors to keep. The differences
// of a few images span few directions, and leave the other eigenvalues zero. So the cutoff keeps CSU's default
// percentage of those directions, and not of all the eigenvectors.
func (s Split) drawPairs() (pairs Pairs, cutoff float64, err error) {
	images := len(s.Training.Names())
	intra, extra := 0, 0 // the ordered pairs of each kind
	for _, person := range s.Training {
		ownIntra, ownExtra := countPairs(len(person), images)
		intra += ownIntra
		extra += ownExtra
	}
	count := min(intra, extra, evaluationDifferences)
	if count < minDifferences {
		return Pairs{}, 0, errors.New("too few pictures to train on: add people, or pictures of each")
	}
	pairs, err = DrawPairs(s.Training, count, s.Seed)
	if err != nil {
		return Pairs{}, 0, err
	}
	eigenvalues := eigenvalueCount(count)
	spanned := min(pairs.directions(), eigenvalues)
	return pairs, workableCutoff(spanned, eigenvalues), nil
}

// directions returns an upper bound on the rank of the intrapersonal or the extrapersonal differences, whichever
// bound is lower.
func (p Pairs) directions() int { return min(maxRank(p.Intra), maxRank(p.Extra)) }

// maxRank returns an upper bound on the number of independent directions that the pairs' differences span. A pair
// adds none if a chain of earlier pairs already joins its two images: for example, a - c is (a - b) + (b - c).
func maxRank(pairs []Pair) (count int) {
	joinedTo := map[string]string{} // a union-find forest: each image's parent, or "" for a root
	root := func(name string) string {
		for joinedTo[name] != "" {
			name = joinedTo[name]
		}
		return name
	}
	for _, pair := range pairs {
		a, b := root(pair[0]), root(pair[1])
		if a != b {
			joinedTo[a] = b
			count++
		}
	}
	return count
}
