package reports

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

const (
	fftSizes = "1024,2048,4096,8192,16384" // the transform lengths in the slides, in points

	// Each stage of FFTC reads every point from main memory, works on it, and writes it back.
	fftPointBytes    = 8.0 // a complex number in single precision
	fftFlopsPerPoint = 5   // in one stage: by convention, the log₂ n stages together count as 5 n log₂ n flops
	fftBytesPerFlop  = 2 * fftPointBytes / fftFlopsPerPoint
)

// fftFindings holds the values that prose/fft.tmpl shows about FFTC, the FFT of the slides on fast transforms. The
// published rate needs more memory bandwidth than a QS20 blade has, so the study also tries a machine with an ideal
// memory. Rates are in GFLOP/s.
type fftFindings struct {
	Published  float64 // the slides' rate on 8 SPEs
	NeededGBs  float64 // the memory bandwidth that the published rate needs, in GB/s
	MemoryGBs  float64 // the peak bandwidth of one chip's memory, in GB/s
	Bound      float64 // the highest rate that MemoryGBs allows
	Tolerance  float64 // [tolerance], for the template to print
	NearLinear float64 // [nearLinear], for the template to print

	Slides, Originals comparisonSet // the slides' rates, and the rates of the authors' code on the model
	Real, Ideal       fftMachine    // the QS20, and a QS20 with an ideal memory
	BothMemories      fftAttempt    // `unrolled` on the QS20, with the data spread over both chips' memories
	Attempts          table.Table

	SizesPlot, RatesPlot, SpeedUpsPlot plots.Figure

	Stages   fftStages
	Barriers fftBarriers
	Tuned    fftTuned
}

// An fftMachine holds FFTC's rates and scaling on one machine.
type fftMachine struct {
	name, title                  string     // the preset's name, and the machine's name in the report
	Authors, SIMD, Unrolled      fftAttempt // the authors' own code on the model, and two of our variants
	SIMDScaling, UnrolledScaling fftScaling
}

// An fftAttempt is an attempt to reproduce the published rate with one version of the code on one machine. It has
// both of the sizes for which the slides give that rate.
type fftAttempt struct {
	At8K, At16K float64 // the rates at 8,192 and 16,384 points, in GFLOP/s
	published   float64 // the rate to reproduce
}

// Best returns the higher of the two rates.
func (a fftAttempt) Best() float64 { return max(a.At8K, a.At16K) }

// Miss returns the signed relative error at whichever size is closer to the published rate.
func (a fftAttempt) Miss() float64 {
	at8K := relativeChange(a.At8K, a.published)
	at16K := relativeChange(a.At16K, a.published)
	if math.Abs(at8K) < math.Abs(at16K) {
		return at8K
	}
	return at16K
}

// Matches reports whether the attempt reproduces the published rate at either size.
func (a fftAttempt) Matches() bool { return math.Abs(a.Miss()) <= tolerance }

// Matches reports whether any version of the code reproduces the published rate on the machine.
func (m fftMachine) Matches() bool {
	return m.Authors.Matches() || m.SIMD.Matches() || m.Unrolled.Matches()
}

func writeFFT(s *section) {
	f := fftFindings{
		Published:  s.Published("gflops", "fft/variant=unrolled/n=8192/spes=8"),
		MemoryGBs:  s.Preset("qs20").Memory.PeakGBs,
		Tolerance:  tolerance,
		NearLinear: nearLinear,
		Slides:     s.CompareSet("fft/role=suspect"),
		Originals:  s.CompareSet("fft/role=original"),
	}
	f.NeededGBs = f.Published * fftBytesPerFlop
	f.Bound = f.MemoryGBs / fftBytesPerFlop
	f.Real = f.onMachine(s.source, "qs20", "QS20")
	f.Ideal = f.onMachine(s.source, "qs20-imaginary", "Ideal memory (never built)")
	f.BothMemories = f.attempt(s.source, "variant=unrolled/memory=interleaved")
	f.Attempts = f.attemptTable()
	f.drawRates(s.source)
	f.drawSpeedUps()
	f.Stages = findFFTStages(s.source)
	f.Barriers = findFFTBarriers(s.source)
	f.Tuned = findFFTTuned(s.source, f.Bound)
	s.Write(f)
}

// fftGflops returns a result's rate in GFLOP/s.
func fftGflops(r *kernels.Result) float64 { return r.Rate() / giga }

// fftSize formats a result's number of points as the slides do, such as "8K".
func fftSize(r *kernels.Result) string { return fmt.Sprintf("%dK", r.Experiment.Int("n")/1024) }

// onMachine measures FFTC on the preset with the given name, against f.Published.
func (f *fftFindings) onMachine(s *source, name, title string) fftMachine {
	// The rates of the authors' code on the model are stored as rows of the role "original", under the variant `simd`.
	authors := func(n int) float64 { return s.Published("gflops", "fft/variant=simd/machine=%s/n=%d", name, n) }
	return fftMachine{
		name:            name,
		title:           title,
		Authors:         fftAttempt{At8K: authors(8192), At16K: authors(16384), published: f.Published},
		SIMD:            f.attempt(s, "variant=simd/machine="+name),
		Unrolled:        f.attempt(s, "variant=unrolled/machine="+name),
		SIMDScaling:     findFFTScaling(s, "simd", name),
		UnrolledScaling: findFFTScaling(s, "unrolled", name),
	}
}

// attempt runs the experiment with the given keys at both sizes, for comparison with f.Published.
func (f *fftFindings) attempt(s *source, keys string) fftAttempt {
	rate := func(n int) float64 { return fftGflops(s.Run("fft/%s/n=%d", keys, n)) }
	return fftAttempt{At8K: rate(8192), At16K: rate(16384), published: f.Published}
}

// attemptTable tabulates every attempt to reproduce the published rate.
func (f *fftFindings) attemptTable() table.Table {
	t := table.Table{Header: []string{"Machine", "Code", "8K", "16K", "Smaller error", "Matches"}}
	add := func(machine, code string, a fftAttempt) {
		matches := "no"
		if a.Matches() {
			matches = "yes"
		}
		t.Add(machine, code, table.Digits(a.At8K, 3), table.Digits(a.At16K, 3), table.Signed(a.Miss()), matches)
	}
	for _, m := range []fftMachine{f.Real, f.Ideal} {
		add(m.title, "the authors'", m.Authors)
		add(m.title, "`simd`", m.SIMD)
		add(m.title, "`unrolled`", m.Unrolled)
	}
	add(f.Real.title+", both chips' memories", "`unrolled`", f.BothMemories)
	return t
}
