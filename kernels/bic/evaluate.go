package bic

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
)

// evaluationDifferences is the most differences that Evaluate trains each subspace on. It is more than CSU's
// default, because cropped faces are small and vary more.
const evaluationDifferences = 300

// A Split divides a set of faces into those that the recogniser knows, and those that it is tested on.
type Split struct {
	Training        List // for each person, the images that are not probes
	Gallery, Probes []string
	Seed            uint64 // for drawing the pairs to train on
}

// Split puts known of each person's images in the gallery, chosen at random; if known is 0, it takes half, rounded
// up. The gallery images are also trained on, and the rest are probes. A seed always gives the same split.
//
// Training needs two images of a person. Call a person untrainable who has several images, but only one in the
// gallery. If most of the people with several images are untrainable, then every second untrainable person has all
// their images used for training, and has no probe.
func (l List) Split(known int, seed uint64) Split {
	inGallery := func(person []string) int {
		if known > 0 {
			return min(known, len(person))
		}
		return (len(person) + 1) / 2
	}
	untrainable := func(person []string) bool { return len(person) > 1 && inGallery(person) == 1 }
	withSeveral := 0  // the people with more than one image
	untrainables := 0 // those of them who are untrainable
	for _, person := range l {
		if len(person) > 1 {
			withSeveral++
		}
		if untrainable(person) {
			untrainables++
		}
	}
	mostAreUntrainable := 2*untrainables > withSeveral
	rng := rand.New(rand.NewPCG(seed, splitStream))
	s := Split{Training: make(List, len(l)), Seed: seed}
	forTraining := false // alternates over the untrainable people
	for _, p := range rng.Perm(len(l)) {
		person := slices.Clone(l[p])
		rng.Shuffle(len(person), func(i, j int) { person[i], person[j] = person[j], person[i] })
		n := inGallery(person)
		s.Gallery = append(s.Gallery, person[:n]...)
		if mostAreUntrainable && untrainable(person) {
			forTraining = !forTraining
			if forTraining {
				n = len(person)
			}
		}
		s.Training[p] = person[:n]
		s.Probes = append(s.Probes, person[n:]...)
	}
	slices.Sort(s.Probes)
	return s
}

// Evaluate trains on a split's training images alone, and ranks the gallery for each probe
// by the MAP distances. It keeps the top matches of each.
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

// drawPairs picks the pairs to train on. It also chooses a cutoff that keeps CSU's default percentage of the
// directions that the pairs' differences span.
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
	eigenvalues := count - 1 // what a cutoff is a percentage of; see Kept
	spanned := min(pairs.directions(), eigenvalues)
	return pairs, workableCutoff(spanned, eigenvalues), nil
}

// directions returns an upper bound on the number of directions of the kind of pair that spans fewer.
func (p Pairs) directions() int { return min(directions(p.Intra), directions(p.Extra)) }

// directions returns an upper bound on the number of directions that the pairs' differences span. A pair adds no
// direction if a chain of earlier pairs already joins its two images.
func directions(pairs []Pair) (count int) {
	joinedTo := map[string]string{} // a union-find forest: each image's parent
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
