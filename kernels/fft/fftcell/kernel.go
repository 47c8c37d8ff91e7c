// Package fftcell runs one complex single-precision Fourier transform on the
// modelled Cell, from main memory to main memory.
//
// The variants reference, simd and unrolled are FFTC (Bader and Agarwal): radix
// 2, out of place, with every stage going through main memory and ending in a
// barrier. The variant tuned treats the points as a matrix. It transforms the
// columns, transposes them from one local store to another, and transforms the
// columns again.
package fftcell

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// The most points that each kind of variant takes.
const (
	maxRadix2 = 1 << 15 // whose n/2 twiddles take half a local store
	maxTuned  = 1 << 22
	maxHost   = 1 << 24
)

// Kernel is the Fourier transform. Its rate counts 5 n log₂ n flops.
var Kernel = &kernels.Kernel{
	Name:         "fft",
	Summary:      "one complex single-precision Fourier transform, shared by the SPEs",
	Cases:        []string{"forward", "inverse"},
	Variants:     []string{"reference", "simd", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "n", Meaning: "complex points", Min: 1, Max: maxHost, Default: "8192"},
		{Name: "barrier", Meaning: "how the radix-2 variants end a stage", Values: []string{"tree", "central", "ppe"}, Default: "tree", Implied: true},
	},
	Inputs:  []string{"the signal (.npy, one dimension)"},
	Output:  "the transform (.npy, complex64)",
	Prepare: prepare,
}

// A problem is one transform. In fast mode it has no signal and no result.
type problem struct {
	kernels.Experiment
	n       int
	inverse bool
	// passes is how many transforms are timed. Barriers keep them apart, so a
	// few short ones or a single long one stand for a long run.
	passes         int
	signal, result arrays.Array[complex64]
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{inverse: r.Case() == "inverse"}
	if err := arrays.CheckName(r.Out); err != nil {
		return nil, err
	}
	input, err := open(r)
	if err != nil {
		return nil, err
	}
	p.Experiment, p.n = r.Experiment, r.Int("n")
	p.passes = min(sizes.Pieces(8192, p.n), 8)
	if err := p.checkSize(); err != nil || !r.Data {
		return p, err
	}
	if input == nil {
		p.signal = noise(p.n)
	} else if err := p.load(input); err != nil {
		return nil, err
	}
	p.result = arrays.Array[complex64]{Shape: p.signal.Shape, Data: make([]complex64, p.n)}
	return p, nil
}

func noise(n int) arrays.Array[complex64] {
	random, points := rand.New(rand.NewPCG(1, uint64(n))), make([]complex64, n)
	for i := range points {
		points[i] = complex(2*random.Float32()-1, 2*random.Float32()-1)
	}
	return arrays.Array[complex64]{Shape: []int{n}, Data: points}
}

func (p *problem) isRadix2() bool { return !p.OnHost() && p.Variant() != "tuned" }

func (p *problem) checkSize() error {
	if _, err := fft.Factors(p.n); err != nil {
		return err
	}
	n, spes, variant := p.n, p.SPEs(), p.Variant()
	switch {
	case !p.isRadix2() && p.Value("barrier") != "tree":
		return fmt.Errorf("only the Cell's radix-2 variants have a choice of barrier; leave it out, or use variant=unrolled on a Cell")
	case p.OnHost():
		return nil
	case n > maxTuned:
		return fmt.Errorf("fft on the Cell takes up to %d points, not %d; use machine=host", maxTuned, n)
	case !p.isRadix2():
		return nil
	case spes&(spes-1) != 0:
		return fmt.Errorf("variant=%s runs on 1, 2, 4, 8 or 16 SPEs, not %d; variant=tuned runs on any number", variant, spes)
	case n&(n-1) != 0 || n < minShare*spes || n > maxRadix2:
		return fmt.Errorf("variant=%s with spes=%d takes a power of two from %d to %d points, not %d; use variant=tuned",
			variant, spes, minShare*spes, maxRadix2, n)
	}
	return nil
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: fft.Flops(p.n), Unit: kernels.Flop}
}

func (p *problem) Simulate(ctx context.Context, chip *cellmodel.Chip) (kernels.Outcome, error) {
	if p.isRadix2() {
		return p.simulateRadix2(ctx, chip)
	}
	return p.simulateTuned(ctx, chip)
}

// scale is the factor that the sums are multiplied by.
func (p *problem) scale() float32 {
	if p.inverse {
		return 1 / float32(p.n)
	}
	return 1
}

func (p *problem) Native() (kernels.Native, error) {
	var plan interface {
		Forward(dst, src []complex64) error
		Inverse(dst, src []complex64) error
	}
	var err error
	if p.Variant() == "reference" {
		plan, err = fft.NewPlainPlan(p.n)
	} else {
		plan, err = fft.NewPlan(p.n, p.Threads())
	}
	if err != nil {
		return kernels.Native{}, err
	}
	transform := plan.Forward
	if p.inverse {
		transform = plan.Inverse
	}
	// It fails only for slices of the wrong length, or that overlap.
	return kernels.Native{Run: func() { _ = transform(p.result.Data, p.signal.Data) }}, nil
}
