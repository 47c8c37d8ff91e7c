package reports

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

const (
	fftSizes = "1024,2048,4096,8192,16384" // those of the slides
	// fftBytesPerFlop is FFTC's traffic: a stage reads and writes 8 bytes per point for 5 flops.
	fftBytesPerFlop = 16.0 / 5
	// fftNearLinear is the share of the ideal speed-up that counts as scaling well.
	fftNearLinear = 0.75
)

var fftPoints = plots.Axis{Label: "Points", Scale: plots.Log2}

// fftFindings are what prose/fft.tmpl shows of FFTC, the slides' transform. Rates are in GFLOP/s.
type fftFindings struct {
	Published float64 // the slides' rate on 8 SPEs
	// NeededGBs is the traffic of the published rate, and MemoryGBs what one chip's memory gives.
	NeededGBs, MemoryGBs float64
	Bound                float64 // the rate that MemoryGBs allows
	Tolerance            float64 // within which a rate matches
	NearLinear           float64 // fftNearLinear, for the template to print

	Suspect, Originals comparisonSet
	Real, Ideal        fftMachine // the QS20, and one with an ideal memory
	BothMemories       fftAttempt // unrolled on the QS20, with its pages on both chips
	Attempts           table.Table

	SizesPlot, RatesPlot, SpeedUpsPlot plots.Figure

	Stages   fftStages
	Barriers fftBarriers
	Tuned    fftTuned
}

// An fftMachine is what FFTC does on one machine.
type fftMachine struct {
	name, title                  string
	Authors, SIMD, Unrolled      fftAttempt
	SIMDScaling, UnrolledScaling fftScaling
}

// An fftAttempt is one code on one machine, at the sizes of the published rate.
type fftAttempt struct {
	At8K, At16K float64 // its rates, at so many points
	published   float64 // the rate that it should match
}

func (a fftAttempt) Best() float64 { return max(a.At8K, a.At16K) }

// Miss is the signed error at the size where it is least.
func (a fftAttempt) Miss() float64 {
	small := a.At8K/a.published - 1
	large := a.At16K/a.published - 1
	if math.Abs(small) < math.Abs(large) {
		return small
	}
	return large
}

func (a fftAttempt) Matches() bool { return math.Abs(a.Miss()) <= tolerance }

// Matches reports whether any code gives the published rate on the machine.
func (m fftMachine) Matches() bool {
	return m.Authors.Matches() || m.SIMD.Matches() || m.Unrolled.Matches()
}

func writeFFT(s *section) {
	f := fftFindings{
		Published:  s.Published("gflops", "fft/n=8192"),
		MemoryGBs:  s.Preset("qs20").Memory.PeakGBs,
		Tolerance:  tolerance,
		NearLinear: fftNearLinear,
		Suspect:    s.Beside("fft/role=suspect"),
		Originals:  s.Beside("fft/role=original"),
	}
	f.NeededGBs = f.Published * fftBytesPerFlop
	f.Bound = f.MemoryGBs / fftBytesPerFlop
	f.Real = f.onMachine(s, "qs20", "QS20")
	f.Ideal = f.onMachine(s, "qs20-imaginary", "Ideal memory (never built)")
	f.BothMemories = f.attempt(s, "variant=unrolled/memory=interleaved")
	f.Attempts = f.attemptTable()
	f.drawRates(s)
	f.drawSpeedUps()
	f.Stages = findFFTStages(s)
	f.Barriers = findFFTBarriers(s)
	f.Tuned = findFFTTuned(s, f.Bound)
	s.Write(f)
}

func fftGflops(r *kernels.Result) float64 { return r.Rate() / giga }

// fftSize spells a number of points as the slides do.
func fftSize(r *kernels.Result) string { return fmt.Sprintf("%dK", r.Experiment.Int("n")/1024) }

func (f *fftFindings) onMachine(s *section, name, title string) fftMachine {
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

func (f *fftFindings) attempt(s *section, keys string) fftAttempt {
	results := s.Sweep("fft/%s/n=8192,16384", keys)
	return fftAttempt{At8K: fftGflops(results[0]), At16K: fftGflops(results[1]), published: f.Published}
}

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

// drawRates makes the two plots of rates, each with a panel for each machine.
func (f *fftFindings) drawRates(s *section) {
	rate := gflopsAxis
	rate.Max = max(f.Published, f.Ideal.Unrolled.Best())
	bySize := plots.Grid{Title: "FFTC on 8 SPEs: rate against size"}
	bySPEs := plots.Grid{Title: "FFTC at 16K points: rate against SPEs"}
	for _, m := range []fftMachine{f.Real, f.Ideal} {
		sizes := plots.Lines{Title: m.title, X: fftPoints, Y: rate}
		spes := plots.Lines{Title: m.title, X: plots.Axis{Label: "SPEs", Min: 1}, Y: rate}
		for _, variant := range []string{"reference", "simd", "unrolled"} {
			keys := fmt.Sprintf("fft/variant=%s/machine=%s", variant, m.name)
			sizes.Curves = append(sizes.Curves, fftCurve(s.Sweep("%s/n=%s", keys, fftSizes), "n"))
			spes.Curves = append(spes.Curves, fftCurve(s.Sweep("%s/n=16384/spes=1,2,4,8", keys), "spes"))
		}
		if m.name == f.Real.name {
			sizes.Levels = []plots.Level{{Name: "memory bound", Value: f.Bound}}
			spes.Levels = sizes.Levels
		}
		bySize.Figures = append(bySize.Figures, sizes)
		bySPEs.Figures = append(bySPEs.Figures, spes)
	}
	f.SizesPlot, f.RatesPlot = bySize, bySPEs
}

// fftCurve is one variant's rate along a key. It marks the authors' code on the
// same machine, and the published rate on any machine.
func fftCurve(results []*kernels.Result, key string) plots.Curve {
	c := plots.Curve{Name: results[0].Experiment.Variant()}
	for _, r := range results {
		e := r.Experiment
		x := float64(e.Int(key))
		c.Points = append(c.Points, plots.XY{X: x, Y: fftGflops(r)})
		row, ok := publishedRow(e.String(), "gflops")
		if ok && row.Role == data.Original {
			c.Original = append(c.Original, plots.XY{X: x, Y: row.Value})
		}
		onQS20 := fmt.Sprintf("fft/variant=%s/spes=%d/n=%d", e.Variant(), e.SPEs(), e.Int("n"))
		row, ok = publishedRow(onQS20, "gflops")
		if ok && row.Role == data.Suspect {
			c.Published = append(c.Published, plots.XY{X: x, Y: row.Value})
		}
	}
	return c
}
