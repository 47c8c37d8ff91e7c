// Package tdfircell runs the HPEC Challenge's time-domain filter bank on the modelled Cell. Three variants follow the
// versions in the slides of MIT Lincoln Laboratory's talk at HPEC 2006 (see docs/credits.md), and the fourth is tuned
// further.
//
// A tap is one coefficient of a filter, and a term is the product of a tap and a sample. docs/glossary.md has the
// Cell's terms. In particular, a line is 128 aligned bytes of memory, and a trip is one iteration of a loop.
package tdfircell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

// Limits on a bank.
const (
	maxOutputs = 1 << 27 // complex outputs of all the filters together
	maxTerms   = 1 << 42 // complex multiply-adds; this many take the host minutes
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
		kit.Choice("block", "the most outputs that an SPE works on at once", perLine, 1<<16),
		{Name: "buffers", Meaning: "buffers in each direction", Min: 1, Max: 8, Implied: true, Default: "2"},
		kit.Choice("unroll", "taps in one pass over the samples", 1, maxUnroll),
		kit.Without(twoIndices, conversion),
	},
	Inputs:  []string{"the signals (.npy or HPEC .dat; a row for each filter, or one for all)", "the taps (likewise)"},
	Output:  "the full convolutions (.npy, complex64, or HPEC .dat)",
	Prepare: prepare,
}

// A problem is a bank of filters, and a signal for each.
type problem struct {
	kernels.Experiment
	filters            int
	samples, taps      int          // in each signal, and in each filter
	inputs             *inputs      // nil if the data are generated
	signals, bank, out tdfir.Matrix // each with a row per filter

	// These are zero on the host.
	design   design
	blocking blocking
}

// prepare checks the request and, for the Cell, chooses the design and the blocking.
func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := checkOutput(r.Out); err != nil {
		return nil, err
	}
	inputs, err := open(r)
	if err != nil {
		return nil, err
	}
	p := &problem{
		Experiment: r.Experiment,
		filters:    r.Int("filters"),
		samples:    r.Int("samples"),
		taps:       r.Int("taps"),
		inputs:     inputs,
	}
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	if p.OnHost() {
		return p, kit.CellOnly(p.Experiment, "block", "buffers", "unroll")
	}
	p.design, err = newDesign(p.Experiment)
	if err != nil {
		return nil, err
	}
	// Convolution commutes, and the blocks are best with the shorter operand as the taps.
	p.blocking, err = p.design.cut(p.Experiment, max(p.samples, p.taps), min(p.samples, p.taps))
	if err != nil {
		return nil, err
	}
	allocate := func(chip *cellmodel.Chip) { p.newOffload(chip) }
	return p, kit.CheckMemory(p.Experiment, "the signals, taps and outputs", "machine=host", allocate)
}

// checkSize refuses a bank that exceeds maxOutputs or maxTerms.
func (p *problem) checkSize() error {
	outputs := p.filters * (p.samples + p.taps - 1)
	if outputs > maxOutputs {
		return fmt.Errorf("the output would have %d samples, and the limit is %d; use smaller sizes",
			outputs, maxOutputs)
	}
	terms := p.filters * p.samples * p.taps
	if terms > maxTerms {
		return fmt.Errorf("filters x samples x taps is %d, and the limit is %d; use smaller sizes", terms, maxTerms)
	}
	return nil
}

// fromUser reports whether the data come from the user's files.
func (p *problem) fromUser() bool { return p.inputs != nil }

// byLength returns the signals and the taps, with the longer of the two first.
func (p *problem) byLength() (long, short tdfir.Matrix) {
	if p.taps > p.samples {
		return p.bank, p.signals
	}
	return p.signals, p.bank
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: tdfir.Flops(p.filters, p.samples, p.taps), Unit: kernels.Flop}
}

func (p *problem) Native() (kernels.Native, error) {
	if p.Variant() == "reference" {
		return kernels.Native{Run: func() { tdfir.ConvolvePlain(p.out, p.signals, p.bank) }}, nil
	}
	threads := p.Threads()
	return kernels.Native{Run: func() { tdfir.Convolve(p.out, p.signals, p.bank, threads) }}, nil
}
