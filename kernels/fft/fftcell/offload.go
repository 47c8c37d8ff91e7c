package fftcell

import (
	"math"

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

// fftc is the offload of the radix-2 variants. In a stage whose outputs lie dist apart, butterfly k takes points k
// and k+n/2. Let g be k rounded down to a multiple of dist. The butterfly puts the points' sum at k+g, and their
// difference times twiddle g at k+g+dist.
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

// warmUps is the number of barriers before the timed region. The SPEs enter the last of these barriers together, so
// it measures the cost of a barrier with no work around it.
const warmUps = 3

// shuffledStages is the number of stages whose groups are shorter than a vector. They come first.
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
	return kernels.Outcome{Region: region.Per(f.repeats), Metrics: []kernels.Metric{
		{Name: "first-stages-percent", Value: float64(f.firstStages) * percentPerCycle},
		{Name: "barrier-percent", Value: float64(f.inBarriers) / float64(spes) * percentPerCycle},
		{Name: "bare-barrier-seconds", Value: f.Machine.Seconds(f.bareBarrier)},
	}}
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

// An fftcSPE is the state of one SPE. The block that starts at butterfly k uses buffer k/block of each ring, modulo
// the ring's length.
type fftcSPE struct {
	*fftc
	spe        *cellmodel.SPE
	first, end int // the SPE's butterflies are [first, end)
	// low and high hold the butterflies' two inputs, and out holds their outputs. Each ring's buffers lie side by
	// side. The two planes share their tags, and so do low and high.
	low, high, out planes[kit.Ring]
	table          planes[cellmodel.LS] // the addresses of the twiddles
}

// newSPE allocates an SPE's buffers, and gives it its copy of the twiddles.
func (f *fftc) newSPE(spe *cellmodel.SPE) *fftcSPE {
	newRings := func(points int, firstTag cellmodel.Tag) planes[kit.Ring] {
		buffers := kit.Buffers{Count: f.buffers, Bytes: points * word, FirstTag: firstTag, Packed: true}
		return planes[kit.Ring]{kit.NewRing(spe, buffers), kit.NewRing(spe, buffers)}
	}
	s := &fftcSPE{
		fftc:  f,
		spe:   spe,
		first: spe.ID * f.share,
		end:   (spe.ID + 1) * f.share,
		low:   newRings(f.block, firstGetTag),
		high:  newRings(f.block, firstGetTag),
		out:   newRings(2*f.block, firstPutTag),
	}
	for part, values := range f.twiddles {
		s.table[part] = spe.Alloc(len(values) * word)
		cellmodel.Store(spe, s.table[part], values)
	}
	return s
}

// control is the program of each SPE. It runs the warm-up barriers, and then each stage of each repeat, followed by a
// barrier.
func (f *fftc) control(spe *cellmodel.SPE) {
	s := f.newSPE(spe)
	for range warmUps {
		cycles := s.timeBarrier(firstPutTag)
		if spe.ID == 0 {
			f.bareBarrier = cycles // only the last warm-up's time is kept
		}
	}
	startTiming(spe)
	for range f.repeats {
		start := spe.Now()
		for i := range f.stages {
			lastTag := s.runStage(i)
			// These are two statements because other SPEs add to inBarriers while this one waits.
			cycles := s.timeBarrier(lastTag)
			f.inBarriers += cycles
			endsShuffledStages := i+1 == shuffledStages
			if endsShuffledStages && spe.ID == 0 {
				f.firstStages += spe.Now() - start
			}
		}
	}
}

// timeBarrier runs a barrier, and returns how long this SPE spent in it.
func (s *fftcSPE) timeBarrier(lastTag cellmodel.Tag) (cycles int64) {
	start := s.spe.Now()
	s.barrier(s.spe, lastTag)
	return s.spe.Now() - start
}

// runStage does the SPE's butterflies of the ith stage. The stage ends by waiting for its puts, and runStage returns
// one of the tags of that wait, for the barrier.
func (s *fftcSPE) runStage(i int) (lastTag cellmodel.Tag) {
	st := &s.stages[i]
	from, to := s.arrays[i], s.arrays[i+1]
	for k := s.first; k < s.first+s.window(); k += s.block { // fill every input buffer
		s.get(from, k)
	}
	if st.late {
		s.lateStage(st, from, to)
		return signalTag
	}
	s.earlyStage(st, from, to)
	return firstPutTag
}

// earlyStage computes one block while the next arrives. A block's sums and differences alternate, a group at a time,
// in one run of the output, which starts at point 2k for the block that starts at butterfly k.
func (s *fftcSPE) earlyStage(st *stage, from, to planes[cellmodel.EA]) {
	for k := s.first; k < s.end; k += s.block {
		in, out := s.buffersOf(s.low, k), s.buffersOf(s.out, k)
		s.spe.Wait(in[realPart].Tag, out[realPart].Tag)
		s.compute(st, k, out, st.dist)
		put(out, to, 2*k, 2*s.block)
		s.get(from, k+s.window())
	}
	s.out[realPart].Wait()
}

// lateStage works on one window of butterflies at a time, which is as many as the buffers hold. It waits for all the
// input buffers before it computes any block, and for all the puts before it goes on to the next window.
func (s *fftcSPE) lateStage(st *stage, from, to planes[cellmodel.EA]) {
	window := s.window()
	run := min(st.dist, window)
	for first := s.first; first < s.end; first += window {
		s.low[realPart].Wait()
		for start := first; start < first+window; start += run {
			s.lateRun(st, from, to, start, run)
		}
		s.spe.Wait(signalTag)
	}
}

// lateRun computes count butterflies from butterfly start on, all in one group and one window. It sends their sums and
// their differences with separate puts. As in the authors' source, those puts have the same tag as the barrier's
// signals.
func (s *fftcSPE) lateRun(st *stage, from, to planes[cellmodel.EA], start, count int) {
	// The output buffers hold a window's sums, and then its differences.
	window := s.window()
	for k := start; k < start+count; k += s.block {
		s.compute(st, k, s.lateOutput(k%window), window)
		s.get(from, k+window)
	}
	sums := s.lateOutput(start % window)
	differences := s.lateOutput(start%window + window)
	index := start + st.groupStart(start) // of the first sum in the stage's output
	put(sums, to, index, count)
	put(differences, to, index+st.dist, count)
}

// groupStart returns the first butterfly of k's group, which is also the index of the group's twiddle.
func (st *stage) groupStart(k int) int { return k - k%st.dist }

// buffersOf returns the buffers for the block that starts at butterfly k.
func (s *fftcSPE) buffersOf(rings planes[kit.Ring], k int) planes[kit.Buffer] {
	return planes[kit.Buffer]{rings[realPart].At(k / s.block), rings[imagPart].At(k / s.block)}
}

// lateOutput treats all the output buffers as one array, and returns the part that starts at the given offset in
// points. Its tag is signalTag.
func (s *fftcSPE) lateOutput(points int) (out planes[kit.Buffer]) {
	for part, ring := range s.out {
		out[part] = ring.At(0).Add(points * word)
		out[part].Tag = signalTag
	}
	return out
}

// get starts to fetch the inputs of the block that starts at butterfly k, if the SPE has one.
func (s *fftcSPE) get(from planes[cellmodel.EA], k int) {
	if k >= s.end {
		return
	}
	bytes := s.block * word
	for part, low := range s.buffersOf(s.low, k) {
		low.Get(from[part].Add(k*word), bytes)
	}
	for part, high := range s.buffersOf(s.high, k) {
		high.Get(from[part].Add((k+s.n/2)*word), bytes)
	}
}

// put starts to copy points from a buffer to an array in main memory, at the given index.
func put(from planes[kit.Buffer], to planes[cellmodel.EA], index, points int) {
	for part, buffer := range from {
		buffer.Put(to[part].Add(index*word), points*word)
	}
}

// compute runs the block that starts at butterfly k. Its first sum goes to the
// start of out, and each difference lies gap points after its sum.
func (s *fftcSPE) compute(st *stage, k int, out planes[kit.Buffer], gap int) {
	low, high := s.buffersOf(s.low, k), s.buffersOf(s.high, k)
	twiddle := st.groupStart(k) * word // the offset in the table of the block's first twiddle, in bytes
	scaleBits := int(math.Float32bits(s.scale()))
	s.spe.Call(st.routine,
		low[realPart].LS, low[imagPart].LS,
		high[realPart].LS, high[imagPart].LS,
		out[realPart].LS, out[imagPart].LS,
		s.table[realPart]+twiddle, s.table[imagPart]+twiddle,
		gap*word, scaleBits, st.groups, st.trips)
}
