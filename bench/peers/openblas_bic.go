//go:build lapack

// Kernel: bic
// Install: openblas from conda-forge, which includes LAPACKE

package main

/*
#cgo pkg-config: openblas
#cgo CFLAGS: -O3 -march=native -fopenmp-simd
#cgo LDFLAGS: -lm
#include <cblas.h>

void bic_train(long pixels, float *faces, int n, int *pairs, int kept, double *mean, double *values, double *basis);
void bic_project(long pixels, float *faces, long n, int kept, double *axes, double *weights, double *ml, double *map);
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/bic"
)

const pixels = bic.Width * bic.Height

func init() {
	cases := []duel.Case{trainCase(100), projectCase(120), trainCase(20), trainCase(300), projectCase(500)}
	cases[0].Paper = true
	cases[1].Paper = true
	register(duel.Peer{
		Kernel:  "bic",
		Version: "C on " + C.GoString(C.openblas_get_config()),
		Linger:  120 * time.Millisecond,
		Cases:   cases,
	})
}

// A faceSet is generated faces, and pairs of them to train on.
type faceSet struct {
	faces  bic.Faces
	pairs  bic.Pairs
	pixels []float32 // the pixels of all the faces, one face after another
	engine bic.Engine
}

// newFaceSet generates at least the given number of images, and draws training pairs from them. differences is the
// number of pairs of each kind. It also sets the number of threads for both sides.
func newFaceSet(images, differences, threads int) faceSet {
	C.openblas_set_num_threads(C.int(threads))
	const shots = 4 // pictures of each person
	// A person's pictures give shots-1 independent differences. This many people make nearly all the pairs independent.
	peopleForPairs := differences*3/10 + 2
	studio := bic.Studio{People: max(images/shots, peopleForPairs), Shots: shots, Seed: 1}
	s := faceSet{
		faces:  must(studio.Faces(context.Background())),
		pairs:  must(bic.DrawPairs(studio.List(), differences, 1)),
		engine: bic.Engine{Multiplier: bic.Host{Threads: threads}},
	}
	for _, f := range s.faces {
		s.pixels = append(s.pixels, f.Pixels...)
	}
	return s
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (s faceSet) train() bic.Model {
	return must(s.engine.Train(context.Background(), s.faces, s.pairs, bic.DefaultCutoff))
}

// numbers returns the index in s.faces of each image in pairs, two entries for each pair.
func (s faceSet) numbers(pairs []bic.Pair) (numbers []C.int) {
	for _, pair := range pairs {
		for _, name := range pair {
			place := slices.IndexFunc(s.faces, func(f bic.Face) bool { return f.Name == name })
			numbers = append(numbers, C.int(place))
		}
	}
	return numbers
}

func doubles(s []float64) *C.double { return (*C.double)(&s[0]) }

// trainCase returns the case that trains a model on two kinds of pairs of images: pairs of one person (intrapersonal),
// and pairs of two people (extrapersonal). differences is the number of pairs of each kind.
func trainCase(differences int) duel.Case {
	setup := func(threads int) duel.Pair {
		s := newFaceSet(0, differences, threads)
		kinds := [][]C.int{s.numbers(s.pairs.Intra), s.numbers(s.pairs.Extra)}
		kept := bic.Kept(differences, bic.DefaultCutoff)
		mean := make([]float64, pixels)
		values := make([]float64, differences)
		basis := make([]float64, pixels*kept)
		var ours bic.Model
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = s.train() }),
			Theirs: func(calls int) {
				for i := range 2 * calls { // one for each kind of pair
					C.bic_train(pixels, (*C.float)(&s.pixels[0]), C.int(differences), &kinds[i%2][0], C.int(kept),
						doubles(mean), doubles(values), doubles(basis))
				}
			},
			Check: func() error {
				// The peer trains both kinds into the same arrays, so only the last, Extra, is there to be checked.
				// LAPACK puts the smallest eigenvalue first. That one is zero, since centring the differences takes a
				// direction away, and package bic leaves it out.
				theirValues := slices.Clone(values[1:])
				slices.Reverse(theirValues)
				theirLeading := basis[(kept-1)*pixels:] // the eigenvector of the largest eigenvalue
				return errors.Join(
					duel.Agree(ours.Extra.Values, theirValues, 1e-9*theirValues[0]),
					duel.Agree(ours.Extra.Mean, mean, 1e-12),
					duel.AgreeUpToSign(ours.Extra.Basis.Col(0), theirLeading, 1e-9))
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=train/differences=%d", differences), Setup: setup}
}

// projectCase returns the case that computes the distances between all pairs of images. The peer's time leaves out
// converting the model to the peer's layout.
func projectCase(images int) duel.Case {
	setup := func(threads int) duel.Pair {
		s := newFaceSet(images, 100, threads)
		model := s.train()
		kept := model.Intra.Basis.Cols
		var axes, weights []float64 // as bic_project describes them
		for _, subspace := range []bic.Subspace{model.Intra, model.Extra} {
			for j := range kept {
				axes = append(axes, subspace.Basis.Col(j)...)
				weights = append(weights, 1/subspace.Values[j])
			}
			var discarded float64
			for _, v := range subspace.Values[kept:] {
				discarded += v
			}
			axes = append(axes, subspace.Mean...)
			weights = append(weights, float64(len(subspace.Values)-kept)/discarded)
		}
		ml := make([]float64, images*images)        // the maximum likelihood (ML) distances
		posterior := make([]float64, images*images) // the maximum a posteriori (MAP) distances
		var ours bic.Distances
		return duel.Pair{
			Ours: duel.Repeat(func() { ours = must(s.engine.Project(context.Background(), model, s.faces[:images])) }),
			Theirs: func(calls int) {
				for range calls {
					C.bic_project(pixels, (*C.float)(&s.pixels[0]), C.long(images), C.int(kept),
						doubles(axes), doubles(weights), doubles(ml), doubles(posterior))
				}
			},
			Check: func() error {
				tolerance := 1e-9 * slices.Max(posterior)
				return errors.Join(duel.Agree(ours.ML.Data, ml, tolerance),
					duel.Agree(ours.MAP.Data, posterior, tolerance))
			},
		}
	}
	return duel.Case{Name: fmt.Sprintf("case=project/images=%d", images), Setup: setup}
}
