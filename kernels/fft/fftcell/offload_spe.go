package fftcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file is the control code of FFTC's SPEs. [fftc] explains butterflies and their groups.

// An fftcSPE is the state of one SPE. The block that starts at butterfly k uses buffer k/block of each ring, modulo
// the ring's length. A late stage (see [stage]) instead uses each output ring as one array; see lateOutput.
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
		cycles := s.timeBarrier(firstPutTag) // as after an early stage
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

// runStage does the SPE's butterflies of the ith stage, and waits for their puts. It returns a DMA tag that those puts
// use. The barrier that follows waits on that tag again, as [barrier] explains.
func (s *fftcSPE) runStage(i int) (lastTag cellmodel.Tag) {
	st := &s.stages[i]
	from, to := s.arrays[i], s.arrays[i+1]
	if st.late {
		s.lateStage(st, from, to)
		return signalTag
	}
	s.earlyStage(st, from, to)
	return firstPutTag
}

// earlyStage computes one block while later ones arrive. A block's sums and differences alternate, a group at a time,
// in one range of the output, which starts at point 2k for the block that starts at butterfly k.
func (s *fftcSPE) earlyStage(st *stage, from, to planes[cellmodel.EA]) {
	blockStart := func(step int) int { return s.first + step*s.block }
	fetch := func(step int) { s.get(from, blockStart(step)) }
	blocks := s.share / s.block
	ahead := s.buffers - 1
	for step := range kit.Prefetch(blocks, ahead, fetch) {
		k := blockStart(step)
		in, out := s.buffersOf(s.low, k), s.buffersOf(s.out, k)
		s.spe.Wait(in[realPart].Tag, out[realPart].Tag)
		s.compute(st, k, out, st.dist)
		put(out, to, 2*k, 2*s.block)
	}
	s.out[realPart].Wait()
}

// lateStage works on one window of butterflies at a time, which is as many as the buffers hold. It waits for all the
// input buffers before it computes any block, and for all the puts before it goes on to the next window.
//
// It refills each buffer as soon as its block is computed, ahead of the block's puts and of the wait for them.
// kit.Prefetch would refill it only after those.
func (s *fftcSPE) lateStage(st *stage, from, to planes[cellmodel.EA]) {
	window := s.window()
	for k := s.first; k < s.first+window; k += s.block { // fill every input buffer
		s.get(from, k)
	}
	segment := min(st.dist, window) // the butterflies that lie in one group and one window
	for windowStart := s.first; windowStart < s.end; windowStart += window {
		s.low[realPart].Wait()
		for start := windowStart; start < windowStart+window; start += segment {
			s.lateSegment(st, from, to, start, segment)
		}
		s.spe.Wait(signalTag)
	}
}

// lateSegment computes count butterflies from butterfly start on, all in one group and one window. It sends their sums
// and their differences with separate puts. As in the authors' source, those puts have the same tag as the barrier's
// signals.
func (s *fftcSPE) lateSegment(st *stage, from, to planes[cellmodel.EA], start, count int) {
	// The output buffers hold a window's sums, and then its differences.
	window := s.window()
	for k := start; k < start+count; k += s.block {
		s.compute(st, k, s.lateOutput(k%window), window)
		s.get(from, k+window)
	}
	inWindow := start % window
	sums := s.lateOutput(inWindow)
	differences := s.lateOutput(window + inWindow)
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
	highPoint := k + s.n/2
	for part, low := range s.buffersOf(s.low, k) {
		low.Get(from[part].Add(k*word), bytes)
	}
	for part, high := range s.buffersOf(s.high, k) {
		high.Get(from[part].Add(highPoint*word), bytes)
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
