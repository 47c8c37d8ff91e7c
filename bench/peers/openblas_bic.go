//go:build lapack

// Kernel: bic
// Install: openblas from conda-forge, which includes LAPACKE

package main

/*
#cgo pkg-config: openblas
#cgo CFLAGS: -O3 -march=native -fopenmp-simd
#cgo LDFLAGS: -lm
#include <cblas.h>

// These are the Bayesian intrapersonal/extrapersonal classifier (BIC) of faces, and are in openblas_bic.c.
void bic_train(long pixels, float *faces, int n, int *pairs, int kept, double *mean, double *values, double *basis);
void bic_project(long pixels, float *faces, long n, int kept, double *axes, double *weights, double *ml, double *map);
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/bic"
)

// pixels is the number of pixels in a face.
const pixels = bic.Width * bic.Height

// eigenTolerance is how far the sides may differ in what comes from an eigendecomposition. It is relative to the
// largest eigenvalue, to the length of an eigenvector, or to the largest distance.
const eigenTolerance = 1e-9

func init() {
	cases := []duel.Case{
		trainCase(100).FromPaper(), projectCase(120).FromPaper(),
		trainCase(20), trainCase(300), projectCase(500),
	}
	peers.Add(duel.Peer{
		Kernel:  "bic",
		Version: "C on " + C.GoString(C.openblas_get_config()),
		Linger:  openblasLinger,
		Cases:   cases,
	})
}

// A faceSet is generated faces, and pairs of them to train on.
type faceSet struct {
	faces  bic.Faces
	pairs  bic.Pairs
	packed []float32 // the pixels of all the faces, one face after another, for the C code
	engine bic.Engine
}

// newFaceSet generates at least the given number of images, and draws training pairs from them. differences is the
// number of pairs of each kind. The set's engine uses the given number of threads.
func newFaceSet(images, differences, threads int) faceSet {
	const seed = 1
	studio := bic.StudioFor(images, differences, seed)
	s := faceSet{
		faces:  must(studio.Faces(context.Background())),
		pairs:  must(bic.DrawPairs(studio.List(), differences, seed)),
		engine: bic.Engine{Multiplier: bic.Host{Threads: threads}},
	}
	for _, f := range s.faces {
		s.packed = append(s.packed, f.Pixels...)
	}
	return s
}

// must returns v, and panics on an error. The inputs are generated, so none is expected.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// train returns the model that package bic trains on the set's pairs.
func (s faceSet) train() bic.Model {
	return must(s.engine.Train(context.Background(), s.faces, s.pairs, bic.DefaultCutoff))
}

// indices returns the index in s.faces of each image in pairs, two entries for each pair.
func (s faceSet) indices(pairs []bic.Pair) (indices []C.int) {
	for _, pair := range pairs {
		for _, name := range pair {
			i := slices.IndexFunc(s.faces, func(f bic.Face) bool { return f.Name == name })
			indices = append(indices, C.int(i))
		}
	}
	return indices
}

// doubles returns s as a C array.
func doubles(s []float64) *C.double { return (*C.double)(&s[0]) }

// trainCase returns the case that trains a model on two kinds of pairs of images: pairs of one person (intrapersonal),
// and pairs of two people (extrapersonal). differences is the number of pairs of each kind.
func trainCase(differences int) duel.Case {
	setup := func(threads int) duel.Pair {
		C.openblas_set_num_threads(C.int(threads))
		const minImages = 0 // no more than the pairs need
		s := newFaceSet(minImages, differences, threads)
		kinds := [][]C.int{s.indices(s.pairs.Intra), s.indices(s.pairs.Extra)}
		kept := bic.Kept(differences, bic.DefaultCutoff)
		mean := make([]float64, pixels)
		values := make([]float64, differences)
		basis := make([]float64, pixels*kept)
		var ours bic.Model
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = s.train() }),
			Theirs: duel.Repeat(func() {
				for _, pairs := range kinds {
					C.bic_train(pixels, (*C.float)(&s.packed[0]), C.int(differences), &pairs[0], C.int(kept),
						doubles(mean), doubles(values), doubles(basis))
				}
			}),
			Check: func() error {
				// The peer trains both kinds into the same arrays, so only the last, Extra, is there to be checked.
				// LAPACK puts the smallest eigenvalue first. That one is zero, since centring the differences takes a
				// direction away, and package bic leaves it out.
				theirValues := slices.Clone(values[1:])
				slices.Reverse(theirValues)
				theirLeading := basis[(kept-1)*pixels:] // the eigenvector of the largest eigenvalue
				const meanTolerance = 1e-12             // a mean is only a sum, so it has little rounding error
				return errors.Join(
					duel.Agree(ours.Extra.Values, theirValues, eigenTolerance*theirValues[0]),
					duel.Agree(ours.Extra.Mean, mean, meanTolerance),
					duel.AgreeUpToSign(ours.Extra.Basis.Col(0), theirLeading, eigenTolerance))
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=train/differences=%d", differences), Setup: setup}
}

// peerModel returns a model in the layout that bic_project takes. For each subspace, axes has the kept eigenvectors and
// then the mean. weights has the inverses of the kept eigenvalues, and then the inverse of the residual variance, which
// is the mean of the other eigenvalues.
func peerModel(model bic.Model) (axes, weights []float64) {
	for _, subspace := range []bic.Subspace{model.Intra, model.Extra} {
		kept := subspace.Basis.Cols
		for j := range kept {
			axes = append(axes, subspace.Basis.Col(j)...)
			weights = append(weights, 1/subspace.Values[j])
		}
		discarded := subspace.Values[kept:]
		var sum float64
		for _, v := range discarded {
			sum += v
		}
		axes = append(axes, subspace.Mean...)
		weights = append(weights, float64(len(discarded))/sum)
	}
	return axes, weights
}

// projectCase returns the case that computes the distances between all pairs of images. The peer's time leaves out
// converting the model to the peer's layout.
func projectCase(images int) duel.Case {
	setup := func(threads int) duel.Pair {
		C.openblas_set_num_threads(C.int(threads))
		const differences = 100 // the pairs of each kind that the model is trained on
		s := newFaceSet(images, differences, threads)
		model := s.train()
		kept := model.Intra.Basis.Cols // the same in both subspaces
		axes, weights := peerModel(model)
		ml := make([]float64, images*images)        // the maximum likelihood (ML) distances
		posterior := make([]float64, images*images) // the maximum a posteriori (MAP) distances
		var ours bic.Distances
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = must(s.engine.Project(context.Background(), model, s.faces[:images])) }),
			Theirs: duel.Repeat(func() {
				C.bic_project(pixels, (*C.float)(&s.packed[0]), C.long(images), C.int(kept),
					doubles(axes), doubles(weights), doubles(ml), doubles(posterior))
			}),
			Check: func() error {
				tolerance := eigenTolerance * slices.Max(posterior)
				return errors.Join(duel.Agree(ours.ML.Data, ml, tolerance),
					duel.Agree(ours.MAP.Data, posterior, tolerance))
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=project/images=%d", images), Setup: setup}
}
