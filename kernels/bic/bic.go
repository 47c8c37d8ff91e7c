// Package bic is the Bayesian intrapersonal/extrapersonal classifier of
// Moghaddam and Pentland, as the CSU Face Identification Evaluation System 5.0
// defines it. It reads and writes that system's files.
//
// Recognition takes four steps:
//
//   - [Preprocess] turns portraits and eye coordinates into normalised [Faces].
//   - [Engine.Train] fits one Gaussian subspace to differences between images of
//     one person, and another to differences between people.
//   - [Engine.Project] scores the difference of every pair of faces.
//   - [Identify] ranks a gallery by those scores for each probe.
//
// An [Engine] does all its matrix products through a [Multiplier], so that the
// same steps run on the host or on modelled SPEs.
package bic

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// Limits, past which the package refuses at once.
const (
	MaxImages      = 20000 // in a list; each table of distances takes 8 bytes a pair
	MaxDifferences = 2000  // to train one subspace on
	MaxPixels      = 1 << 20
)

// A Multiplier computes matrix products. An Engine calls it from one goroutine,
// with operands whose columns are contiguous and do not overlap c.
type Multiplier interface {
	Mul(c, a, b gemm.Matrix) error      // C = AB
	MulTrans(c, a, b gemm.Matrix) error // C = AᵀB
}

// Host is the Multiplier that computes natively.
type Host struct {
	Threads int // 0 means one for each core
}

// Mul computes C = AB.
func (h Host) Mul(c, a, b gemm.Matrix) error {
	gemm.Mul(c, a, b, h.Threads)
	return nil
}

// MulTrans computes C = AᵀB.
func (h Host) MulTrans(c, a, b gemm.Matrix) error {
	gemm.MulTrans(c, a, b, h.Threads)
	return nil
}

// An Engine trains and projects. The zero value is the fastest way on the host.
type Engine struct {
	Multiplier Multiplier // nil means Host{}

	// Thesis selects the sequence of products that CSU's programs make and the
	// thesis timed. For p pixels, d differences, k kept vectors and n images:
	//
	//	Train, for each subspace: XᵀX (p x d), XV (p x d by d x d), XᵀX again.
	//	Project, for each pair j <= i: Bᵀx (p x k, p x 1) for intra, then extra.
	//
	// Otherwise Train forms XᵀX once and only the k kept columns of XV, and
	// Project projects each image once. The distances agree to 1e-9, relative.
	Thesis bool
}

func (e Engine) multiplier() Multiplier {
	if e.Multiplier == nil {
		return Host{}
	}
	return e.Multiplier
}

// forEach calls do for 0 to n-1 on all cores. It returns the error of the
// lowest index that failed, so that a message does not depend on timing.
func forEach(ctx context.Context, n int, do func(i int) error) error {
	errs := make([]error, n)
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error {
			errs[i] = do(i)
			return errs[i]
		})
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
