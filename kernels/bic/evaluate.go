package bic

import (
	"context"
	"errors"
)

// evaluationDifferences is the most pairs of images whose differences Evaluate trains each subspace on. It is a
// choice, above DefaultDifferences, because an album's cropped faces vary more than aligned ones do. Cropped faces
// are also smaller, so each difference costs less.
const evaluationDifferences = 300

// Evaluate trains on a split's training images alone, and ranks the gallery for each probe
// by the maximum a posteriori (MAP) distances. top is the number of matches to keep for each probe.
func (e Engine) Evaluate(ctx context.Context, a *Album, s Split, top int) (Identification, error) {
	if len(s.Probes) == 0 {
		return Identification{}, errors.New("no picture is left to identify: " +
			"some people need more pictures than the gallery takes of each")
	}
	pairs, cutoff, err := s.drawPairs()
	if err != nil {
		return Identification{}, err
	}
	q := Query{Probes: s.Probes, Gallery: s.Gallery, People: a.People, Top: top}
	return e.recognise(ctx, a.Faces, pairs, cutoff, q)
}

// recognise trains on the pairs, scores all the faces, and answers q by the MAP distances.
func (e Engine) recognise(
	ctx context.Context, faces Faces, pairs Pairs, cutoff float64, q Query,
) (Identification, error) {
	model, err := e.Train(ctx, faces, pairs, cutoff)
	if err != nil {
		return Identification{}, err
	}
	d, err := e.Project(ctx, model, faces)
	if err != nil {
		return Identification{}, err
	}
	return Identify(ctx, d.Source(d.MAP), q)
}

// drawPairs picks the pairs to train on, and the cutoff: the percentage of the eigenvectors to keep. The differences
// of a few images span few directions, and leave the other eigenvalues zero. So the cutoff keeps DefaultCutoff
// percent of those directions, and not of all the eigenvectors.
func (s Split) drawPairs() (pairs Pairs, cutoff float64, err error) {
	intra, extra := numberPairs(s.Training)
	count := min(intra.total(), extra.total(), evaluationDifferences)
	if count < MinDifferences {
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
