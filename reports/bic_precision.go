package reports

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/bic/biccell"
)

// bicPrecision says how much the distances between faces change when the matrix products are computed in tiles, as in
// the thesis. Tiling changes the order of the additions, and so the rounding.
type bicPrecision struct {
	Faces         int     // how many faces were compared
	Digits        float64 // how many leading decimal digits agree in every distance
	ClaimedDigits float64 // how many agree according to the thesis
	SameRankings  bool    // whether every face has the same neighbours, in the same order
}

// findBICPrecision compares plain loops with the thesis's best code, `unrolled` on six SPEs.
func findBICPrecision(s *source) bicPrecision {
	const digitsOfADouble = 16 // the limit, since equal distances would agree to infinitely many digits
	e := s.parse("bic/case=project/variant=unrolled/spes=6")
	var inOrder, tiled bic.Distances
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		inOrder, tiled, err = projectTwice(ctx, e)
		return err
	})
	relativeError := biccell.Disagreement(tiled, inOrder)
	digits := math.Floor(-math.Log10(relativeError))
	return bicPrecision{
		Faces:         len(inOrder.Names),
		Digits:        min(digits, digitsOfADouble),
		ClaimedDigits: s.Published("equal-digits", "%v", e),
		SameRankings:  slices.Equal(rankings(inOrder), rankings(tiled)),
	}
}

// projectTwice trains a model on generated faces, and computes the distances between some of the faces twice. inOrder
// comes from plain loops on the host, and tiled from the experiment e on the modelled SPEs.
func projectTwice(ctx context.Context, e kernels.Experiment) (inOrder, tiled bic.Distances, err error) {
	// These sizes are a choice: far smaller than the thesis's, since every product is executed.
	const (
		people        = 8
		shots         = 4 // portraits of each person
		trainingPairs = 20
		probes        = 12 // how many faces are compared with each other
		seed          = 1
	)
	studio := bic.Studio{People: people, Shots: shots, Seed: seed}
	plain := bic.Engine{Multiplier: bic.Host{Plain: true}, Thesis: true}

	faces, err := studio.Faces(ctx)
	if err != nil {
		return inOrder, tiled, err
	}
	pairs, err := bic.DrawPairs(studio.List(), trainingPairs, seed)
	if err != nil {
		return inOrder, tiled, err
	}
	model, err := plain.Train(ctx, faces, pairs, bic.DefaultCutoff)
	if err != nil {
		return inOrder, tiled, err
	}
	inOrder, err = plain.Project(ctx, model, faces[:probes])
	if err != nil {
		return inOrder, tiled, err
	}
	// Only the distances are wanted, so the modelled time is dropped, and there is no callback for progress.
	_, err = biccell.Run(ctx, e, nil, func(cell bic.Engine) (err error) {
		tiled, err = cell.Project(ctx, model, faces[:probes])
		return err
	})
	return inOrder, tiled, err
}

// rankings lists, for each face in turn, all the faces from nearest to farthest. The lists are joined end to end.
// A face is its index in d.Names, and nearness is by the maximum a posteriori (MAP) distance.
func rankings(d bic.Distances) (faces []int) {
	for probe := range d.Names {
		distances := slices.Clone(d.MAP.Col(probe))
		order := make([]int, len(distances))
		floats.ArgsortStable(distances, order)
		faces = append(faces, order...)
	}
	return faces
}
