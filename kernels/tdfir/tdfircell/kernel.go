// Package tdfircell runs the HPEC Challenge's time-domain filter bank on the
// modelled Cell, in Lincoln Laboratory's three versions and in a tuned one.
package tdfircell

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

// Limits on a bank.
const (
	maxOutputs = 1 << 27 // samples
	maxTerms   = 1 << 42 // complex multiply-adds, which take the host minutes
)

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
		{
			Name: "filters", Meaning: "filters in the bank", Min: 1, Max: 1 << 22,
			Implied: true, Default: "64", ByCase: map[string]string{"set2": "20"},
		},
		{
			Name: "samples", Meaning: "samples in each signal", Min: 1, Max: maxOutputs,
			Implied: true, Default: "4096", ByCase: map[string]string{"set2": "1024"},
		},
		{
			Name: "taps", Meaning: "taps in each filter", Min: 1, Max: maxOutputs,
			Implied: true, Default: "128", ByCase: map[string]string{"set2": "12"},
		},
		sizes.Choice("block", "the most outputs that an SPE works on at once", perLine, 1<<16),
		{Name: "buffers", Meaning: "buffers in each direction", Min: 1, Max: 8, Implied: true, Default: "2"},
		sizes.Choice("unroll", "taps in one pass over the samples", 1, 16),
		sizes.Without(twoIndices, conversion),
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

	design   design // on a Cell
	blocking blocking
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{fromFiles: len(r.In) > 0}
	if err := checkOutput(r.Out); err != nil {
		return nil, err
	}
	inputs, err := p.open(r)
	if err != nil {
		return nil, err
	}
	p.Experiment = r.Experiment
	p.filters = r.Int("filters")
	p.samples = r.Int("samples")
	p.taps = r.Int("taps")
	if err := p.checkSize(); err != nil || !r.Data {
		return p, err
	}
	if inputs == nil {
		p.signals, p.bank = repeatRow(noise(1, p.samples, 1), p.filters), noise(p.filters, p.taps, 2)
	} else if err := p.load(inputs); err != nil {
		return nil, err
	}
	p.out = tdfir.New(p.filters, p.samples+p.taps-1)
	return p, nil
}

// checkSize refuses a bank that is too large, and on a Cell cuts it into blocks.
func (p *problem) checkSize() (err error) {
	if outputs := p.filters * (p.samples + p.taps - 1); outputs > maxOutputs {
		return fmt.Errorf("the output would have %d samples, and the limit is %d; use smaller sizes", outputs, maxOutputs)
	}
	if terms := p.filters * p.samples * p.taps; terms > maxTerms {
		return fmt.Errorf("filters x samples x taps is %d, and the limit is %d; use smaller sizes", terms, maxTerms)
	}
	if p.OnHost() {
		return sizes.CellOnly(p.Experiment, "block", "buffers", "unroll")
	}
	if p.design, err = newDesign(p.Experiment); err != nil {
		return err
	}
	// Convolution commutes, and the blocks are best with the shorter operand as the taps.
	if p.blocking, err = p.design.cut(p.Experiment, max(p.samples, p.taps), min(p.samples, p.taps)); err != nil {
		return err
	}
	if !sizes.Fit(p.Experiment, func(chip *cellmodel.Chip) { p.plan(chip) }) {
		return sizes.Outgrown("the signals, taps and outputs", "machine=host")
	}
	return nil
}

func (p *problem) plan(chip *cellmodel.Chip) *offload {
	return newOffload(chip, p.design, p.blocking, p.SPEs(), p.filters, max(p.samples, p.taps))
}

// noise is uniform on [0,1), as HPEC's data are.
func noise(rows, cols int, seed uint64) tdfir.Matrix {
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
	long, short := p.signals, p.bank
	if p.taps > p.samples {
		long, short = short, long
	}
	o := p.plan(chip)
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
