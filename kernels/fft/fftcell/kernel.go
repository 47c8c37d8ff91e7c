// Package fftcell runs one complex single-precision Fourier transform on the
// modelled Cell, from main memory to main memory.
//
// The variants reference, simd and unrolled are FFTC (Bader and Agarwal): radix
// 2, out of place, with every stage going through main memory and ending in a
// barrier. "The authors' source" is the C code of FFTC that they released.
//
// The variant tuned is the four-step algorithm, which treats the points as a
// matrix. It transforms the columns, multiplies them by twiddles, transposes them
// from one local store to another, and transforms the columns again.
//
// A point is one complex number, and a twiddle is a root of unity by which points
// are multiplied. A butterfly of radix r is a small transform of r points, with
// its twiddles. docs/glossary.md has the Cell's terms. In particular, a line is
// 128 aligned bytes of memory, and a trip is one iteration of a loop.
package fftcell

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/kit"
)

// These are the most points on a Cell and on the host. They are choices that bound a run's memory: each copy of the
// data then takes 32 MiB or 128 MiB. FFTC takes fewer points, since its twiddles must fit the local store.
const (
	maxCell = 1 << 22
	maxHost = 1 << 24
)

// maxBlock and maxUnroll bound the keys block and unroll.
const (
	maxBlock  = 16384 // one such buffer takes 512 KiB, half of the largest local store that a machine can have
	maxUnroll = 16    // a choice, well above any variant's own
)

// fftcKeys vary the choices that FFTC's authors made.
var fftcKeys = []kernels.Key{
	{
		Name: "barrier", Meaning: "how FFTC ends a stage",
		Values: []string{"tree", "central", "ppe"}, Default: "tree", Implied: true,
	},
	kit.ChoiceAmong("block", "butterflies in each of FFTC's buffers", powersOfTwo(lanes, maxBlock)...),
	{
		Name: "buffers", Meaning: "blocks that FFTC has in a local store at once",
		Values: powersOfTwo(1, maxBuffers), Default: "2", Implied: true,
	},
	kit.ChoiceAmong("unroll", "vectors in a trip of FFTC's loops", powersOfTwo(1, maxUnroll)...),
}

// powersOfTwo returns first, twice first and so on up to last, as the values of a key.
func powersOfTwo(first, last int) (values []string) {
	for n := first; n <= last; n *= 2 {
		values = append(values, strconv.Itoa(n))
	}
	return values
}

// Kernel is the Fourier transform. Its rate counts 5 n log₂ n flops.
var Kernel = &kernels.Kernel{
	Name:         "fft",
	Summary:      "one complex single-precision Fourier transform, shared by the SPEs",
	Cases:        []string{"forward", "inverse"},
	Variants:     []string{"reference", "simd", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: append([]kernels.Key{
		{Name: "n", Meaning: "complex points", Min: 1, Max: maxHost, Default: "8192"},
	}, fftcKeys...),
	Inputs:  []string{"the signal (.npy, one dimension)"},
	Output:  "the transform (.npy, complex64)",
	Prepare: prepare,
}

// A problem is one transform.
type problem struct {
	kernels.Experiment
	n       int
	inverse bool
	// repeats is how many transforms are timed on a Cell. Barriers keep transforms from overlapping, so the mean of a
	// few short transforms, or a single long one, is representative of a long run.
	repeats        int
	input          *kit.Array // the user's signal, or nil
	signal, result []complex64
	fftcBlocking   *blocking // how FFTC cuts a stage into blocks; nil unless the variant is FFTC
	// undo is the host plan's opposite transform, which Native sets for Verify. It is nil on a Cell.
	undo func(dst, src []complex64) error
}

// prepare checks the request, and chooses the blocking for FFTC. The tuned variant is planned later, in
// [problem.Plan], because that needs the chip.
func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckArrayName(r.Out); err != nil {
		return nil, err
	}
	input, err := open(r)
	if err != nil {
		return nil, err
	}
	p := &problem{Experiment: r.Experiment, n: r.Int("n"), inverse: r.Case() == "inverse", input: input}
	// These are choices: more repeats would give a steadier mean, and take longer to simulate.
	const (
		enoughPoints = 8192 // in all the repeats together
		maxRepeats   = 8
	)
	p.repeats = min(kit.Pieces(enoughPoints, p.n), maxRepeats)
	if err := p.checkKeys(); err != nil {
		return nil, err
	}
	if p.isFFTC() {
		p.fftcBlocking, err = p.newBlocking()
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// isFFTC reports whether the experiment runs one of the Cell's radix-2 variants.
func (p *problem) isFFTC() bool { return !p.OnHost() && p.Variant() != "tuned" }

// checkKeys refuses a size or a choice that the machine and the variant cannot take.
func (p *problem) checkKeys() error {
	if _, err := fft.Factors(p.n); err != nil {
		return err
	}
	if !p.OnHost() && p.n > maxCell {
		return fmt.Errorf("fft on the Cell takes up to %d points, not %d; use machine=host", maxCell, p.n)
	}
	if p.isFFTC() {
		return p.checkFFTC()
	}
	for _, key := range fftcKeys {
		if p.Value(key.Name) != key.Default {
			return fmt.Errorf("only the Cell's radix-2 variants have a choice of %s; "+
				"leave it out, or use variant=unrolled on a Cell", key.Name)
		}
	}
	return nil
}

// checkFFTC is checkKeys for the radix-2 variants.
func (p *problem) checkFFTC() error {
	spes, variant := p.SPEs(), p.Variant()
	switch {
	case !isPowerOfTwo(spes):
		return fmt.Errorf("variant=%s runs on a power of two SPEs, not %d; variant=tuned runs on any number",
			variant, spes)
	case !isPowerOfTwo(p.n) || p.n < minPointsPerSPE*spes:
		return fmt.Errorf("variant=%s with spes=%d takes a power of two from %d points up, not %d; use variant=tuned",
			variant, spes, minPointsPerSPE*spes, p.n)
	case variant == "reference" && p.Int("unroll") > 0:
		return errors.New("variant=reference has no vectors to unroll; use variant=simd or unrolled")
	}
	return nil
}

func isPowerOfTwo(n int) bool { return bits.OnesCount(uint(n)) == 1 }

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: fft.Flops(p.n), Unit: kernels.Flop}
}

// scale returns the factor by which the result is multiplied: 1/n for an inverse transform, and otherwise 1.
func (p *problem) scale() float32 {
	if p.inverse {
		return 1 / float32(p.n)
	}
	return 1
}

// Native plans the transform on the host, and sets undo.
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
	transform, undo := plan.Forward, plan.Inverse
	if p.inverse {
		transform, undo = undo, transform
	}
	p.undo = undo
	// transform fails only for slices that have the wrong length or overlap, and these do neither.
	return kernels.Native{Run: func() { _ = transform(p.result, p.signal) }}, nil
}
