// Package tdfircell runs the HPEC Challenge's time-domain filter bank on the
// modelled Cell, in Lincoln Laboratory's three versions and in a tuned one.
package tdfircell

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

// maxOutputs limits the samples of the whole output.
const maxOutputs = 1 << 27

// Kernel convolves each of a bank of complex filters with its own signal.
var Kernel = &kernels.Kernel{
	Name:         "tdfir",
	Summary:      "the HPEC Challenge's bank of complex time-domain FIR filters",
	Cases:        []string{"set1", "set2"},
	Variants:     []string{"reference", "simd", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "mercury-2.4",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "filters", Meaning: "filters in the bank", Min: 1, Max: 1 << 22, Implied: true, Default: "64", ByCase: map[string]string{"set2": "20"}},
		{Name: "samples", Meaning: "samples in each signal", Min: 1, Max: maxOutputs, Implied: true, Default: "4096", ByCase: map[string]string{"set2": "1024"}},
		{Name: "taps", Meaning: "taps in each filter", Min: 1, Max: maxOutputs, Implied: true, Default: "128", ByCase: map[string]string{"set2": "12"}},
	},
	Inputs:  []string{"the signals (.npy or HPEC .dat; a row for each filter, or one for all)", "the taps (likewise)"},
	Output:  "the full convolutions (.npy, complex64, or HPEC .dat)",
	Prepare: prepare,
}

type problem struct {
	kernels.Experiment
	filters, samples, taps int
	signals, bank, out     tdfir.Matrix
	fromFiles              bool
	vector                 bool // both inputs came as one, so the output leaves as one
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{fromFiles: len(r.In) > 0}
	if err := checkOutput(r.Out); err != nil {
		return nil, err
	}
	if p.fromFiles {
		if err := p.read(r); err != nil {
			return nil, err
		}
	}
	p.Experiment, p.filters, p.samples, p.taps = r.Experiment, r.Int("filters"), r.Int("samples"), r.Int("taps")
	if outputs := p.filters * (p.samples + p.taps - 1); outputs > maxOutputs {
		return nil, fmt.Errorf("the output would have %d samples, and the limit is %d; use smaller sizes", outputs, maxOutputs)
	}
	if !r.Data {
		return p, nil
	}
	if !p.fromFiles {
		p.signals, p.bank = random(1, p.samples, 1), random(p.filters, p.taps, 2)
	}
	p.signals, p.bank = repeatRow(p.signals, p.filters), repeatRow(p.bank, p.filters)
	for i := range p.filters {
		if p.reach(i) > math.MaxFloat32 {
			return nil, fmt.Errorf("the output of filter %d could overflow single precision; scale the signal or the taps down", i)
		}
	}
	p.out = tdfir.New(p.filters, p.samples+p.taps-1)
	return p, nil
}

// random is uniform on [0,1), as HPEC's data are.
func random(rows, cols int, seed uint64) tdfir.Matrix {
	m, source := tdfir.New(rows, cols), rand.New(rand.NewPCG(seed, 0))
	for i := range m.Data {
		m.Data[i] = complex(source.Float32(), source.Float32())
	}
	return m
}

// repeatRow gives a single row to every filter.
func repeatRow(m tdfir.Matrix, rows int) tdfir.Matrix {
	if m.Rows == rows {
		return m
	}
	all := tdfir.New(rows, m.Cols)
	for i := range rows {
		copy(all.Row(i), m.Data)
	}
	return all
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: tdfir.Flops(p.filters, p.samples, p.taps), Unit: kernels.Flop}
}

func (p *problem) Simulate(ctx context.Context, chip *cellmodel.Chip) (outcome kernels.Outcome, err error) {
	// Convolution commutes, and the blocks suit the shorter operand as the taps.
	long, short := p.signals, p.bank
	if p.taps > p.samples {
		long, short = short, long
	}
	o := newOffload(chip, p.Variant(), p.SPEs(), p.filters, max(p.samples, p.taps), min(p.samples, p.taps))
	o.signals.put(chip, long)
	o.bank.put(chip, short)
	err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
		ppe.CreateContexts(p.SPEs())
		ppe.StartThreads(p.SPEs())
		outcome.Metrics = []kernels.Metric{{Name: "spawn-seconds", Value: chip.Machine.Seconds(ppe.Now())}}
		outcome.Region = o.run(ppe)
	})
	o.sums.get(chip, p.out)
	return outcome, err
}

func (p *problem) Native() (kernels.Native, error) {
	if p.Variant() == "reference" {
		return kernels.Native{Run: func() { tdfir.ConvolvePlain(p.out, p.signals, p.bank) }}, nil
	}
	threads := p.Threads()
	return kernels.Native{Run: func() { tdfir.Convolve(p.out, p.signals, p.bank, threads) }}, nil
}

// Verify applies HPEC's check to data like HPEC's. A user's terms may cancel,
// so there the same tolerance is taken of the largest sum that they could make.
func (p *problem) Verify() error {
	want := tdfir.New(p.out.Rows, p.out.Cols)
	tdfir.ConvolvePlain(want, p.signals, p.bank)
	if !p.fromFiles {
		return tdfir.Verify(p.out, want, p.taps)
	}
	const denormal = 0x1p-126 // which the SPU reads and writes as zero
	terms := min(p.taps, p.samples)
	for i := range p.filters {
		_, signal := norms(p.signals.Row(i))
		_, tap := norms(p.bank.Row(i))
		tolerance := tdfir.Tolerance(terms)*p.reach(i) + 8*denormal*float64(terms)*(1+signal+tap)
		for j, got := range p.out.Row(i) {
			if !(cmplx.Abs(complex128(got-want.Row(i)[j])) <= tolerance) {
				return fmt.Errorf("sample %d of filter %d is %g, not %g", j, i, got, want.Row(i)[j])
			}
		}
	}
	return nil
}

// reach bounds every partial sum of a filter's output.
func (p *problem) reach(filter int) float64 {
	signalSum, signalMax := norms(p.signals.Row(filter))
	tapSum, tapMax := norms(p.bank.Row(filter))
	return min(signalMax*tapSum, signalSum*tapMax)
}

func norms(row []complex64) (sum, largest float64) {
	for _, v := range row {
		size := math.Abs(float64(real(v))) + math.Abs(float64(imag(v)))
		sum, largest = sum+size, max(largest, size)
	}
	return sum, largest
}
