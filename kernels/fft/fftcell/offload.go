package fftcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/kit"
)

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	if p.isFFTC() {
		return p.newFFTC(chip), nil
	}
	plan, err := p.choosePlan(chip.Memo)
	if err != nil {
		return nil, err
	}
	return p.newTuned(chip, plan), nil
}

// planes are an array's real and imaginary parts, which FFTC keeps apart.
type planes[Part any] [2]Part

// The indices of planes.
const (
	realPart = iota
	imagPart
)

// fftc is the offload of the radix-2 variants. In every stage, butterfly k takes points k and k+n/2. The butterflies
// form groups of dist, a length that doubles from stage to stage. If k's group starts with butterfly g, then k puts its
// points' sum at k+g, and their difference times twiddle g at k+g+dist.
//
// SPE i always has the ith share of the butterflies. So if the input is cut into 2p chunks for p SPEs, SPE i reads
// chunks i and i+p.
type fftc struct {
	*problem
	*blocking
	arrays   []planes[cellmodel.EA] // what each stage reads, then the result
	twiddles planes[[]float32]
	barrier  barrier

	// The kernel's metrics, in cycles.
	bareBarrier int64 // one barrier with no work around it, on SPE 0
	firstStages int64 // the shuffledStages of every transform, on SPE 0
	inBarriers  int64 // the time spent in barriers, summed over the SPEs
}

// Each buffer has a tag for its gets and one for its puts.
const (
	firstGetTag cellmodel.Tag = 0
	firstPutTag cellmodel.Tag = maxBuffers
)

// warmUps is the number of barriers before the timed region. The first absorbs the SPEs' different starting times. The
// SPEs go straight from the second to the last, so the last measures a barrier with no work around it.
const warmUps = 3

// shuffledStages is the number of stages whose groups are shorter than a vector, so that their outputs must be
// shuffled into place. They come first.
const shuffledStages = 2

func (p *problem) newFFTC(chip *cellmodel.Chip) *fftc {
	f := &fftc{problem: p, blocking: p.fftcBlocking, barrier: barriers[p.Value("barrier")]}
	f.allocate(chip)
	f.makeTwiddles()
	return f
}

func (f *fftc) Put(chip *cellmodel.Chip) {
	re, im := kit.SplitComplex(f.signal)
	cellmodel.Put(chip, f.arrays[0][realPart], re)
	cellmodel.Put(chip, f.arrays[0][imagPart], im)
}

// Run does all the repeats, and reports the mean time of one transform.
func (f *fftc) Run(ppe *cellmodel.PPE) kernels.Outcome {
	spes := f.SPEs()
	job := ppe.Start(spes, f.control)
	if f.Value("barrier") == "ppe" {
		for range warmUps + f.repeats*len(f.stages) {
			serveBarrier(ppe, spes)
		}
	}
	region := ppe.Join(job)
	percentPerCycle := 100 / float64(region.Cycles())
	meanInBarriers := float64(f.inBarriers) / float64(spes)
	metrics := []kernels.Metric{
		{Name: "first-stages-percent", Value: float64(f.firstStages) * percentPerCycle},
		{Name: "barrier-percent", Value: meanInBarriers * percentPerCycle},
		{Name: "bare-barrier-seconds", Value: f.Machine.Seconds(f.bareBarrier)},
	}
	return kernels.Outcome{Region: region.Per(f.repeats), Metrics: metrics}
}

func (f *fftc) Get(chip *cellmodel.Chip) {
	result := f.arrays[len(f.stages)]
	re, im := make([]float32, f.n), make([]float32, f.n)
	cellmodel.Get(chip, result[realPart], re)
	cellmodel.Get(chip, result[imagPart], im)
	kit.JoinComplex(f.result, re, im)
}

// allocate makes the input, which every repeat needs intact, and two arrays that
// the stages write in turn.
func (f *fftc) allocate(chip *cellmodel.Chip) {
	newArray := func() planes[cellmodel.EA] {
		return planes[cellmodel.EA]{chip.Alloc(f.n * word), chip.Alloc(f.n * word)}
	}
	f.arrays = append(f.arrays, newArray())
	output, spare := newArray(), newArray()
	for range f.stages {
		f.arrays = append(f.arrays, output)
		output, spare = spare, output
	}
}

// makeTwiddles computes the n/2 twiddles, of which every SPE gets a copy.
func (f *fftc) makeTwiddles() {
	sign := 1
	if f.inverse {
		sign = -1
	}
	twiddles := make([]complex64, f.n/2)
	for k := range twiddles {
		twiddles[k] = fft.Twiddle(sign*k, f.n)
	}
	f.twiddles[realPart], f.twiddles[imagPart] = kit.SplitComplex(twiddles)
}
