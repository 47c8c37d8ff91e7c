package fftcell

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

const (
	// minShare is the fewest points for one SPE: a vector in each half of two chunks.
	minShare = 4 * lanes
	// butterflyBytes is the buffer space for a butterfly's two inputs and two outputs.
	butterflyBytes = 4 * pointBytes
	// handUnroll is the number of vectors in a trip of the variant unrolled.
	handUnroll = 4
	// maxBuffers is the most blocks in a local store at once. Each takes two DMA tags.
	maxBuffers = 8
)

// A blocking is how FFTC cuts up an SPE's part of a stage. Its counts are powers
// of two, and block·buffers is at most share.
type blocking struct {
	share   int // butterflies for each SPE
	block   int // butterflies in each buffer, and in each call of a routine
	buffers int // blocks in the local store at once
	stages  []stage
}

// A stage is one of the log₂ n passes over the data.
type stage struct {
	dist int // from a sum to its difference in the output, and the length of a group
	// late is set once a group fills a block, where FFTC changes to its second loop.
	late    bool
	routine *asm.Routine
	// groups and trips are the routine's counts for one block.
	groups, trips int
}

// newBlocking takes the largest block that blockRange allows and the local store can hold.
func (p *problem) newBlocking() (*blocking, error) {
	share := p.n / 2 / p.SPEs()
	smallest, largest := p.blockRange(share)
	if largest > share {
		return nil, fmt.Errorf("block=%d is more than the %d butterflies that each SPE has; "+
			"use a smaller block", largest, share)
	}

	store := cellmodel.UsableStore(&p.Machine)
	twiddles := p.n / 2 * pointBytes
	for block := largest; ; block /= 2 {
		b := &blocking{share: share, block: block, buffers: min(p.Int("buffers"), share/block)}
		for dist := 1; dist < p.n; dist *= 2 {
			b.stages = append(b.stages, p.newStage(dist, block))
		}
		if twiddles+b.bufferBytes()+b.codeBytes() <= store {
			return b, nil
		}
		if block == smallest {
			return nil, fmt.Errorf("FFTC needs %d bytes of twiddles, %d of buffers and %d of code, "+
				"and a local store has room for %d; use variant=tuned, or a smaller n or block",
				twiddles, b.bufferBytes(), b.codeBytes(), store)
		}
	}
}

// blockRange returns the blocks to try, in butterflies. Unless the experiment names one, the largest is the
// authors': the buffers hold an SPE's whole share, but take no more than a quarter of the local store.
func (p *problem) blockRange(share int) (smallest, largest int) {
	if p.Value("block") != auto {
		return p.Int("block"), p.Int("block")
	}
	quarterStore := (p.Machine.SPU.LocalStoreKiB << 10) / 4
	window := min(share, quarterStore/butterflyBytes)
	return lanes, max(window/p.Int("buffers"), lanes)
}

func (p *problem) newStage(dist, block int) stage {
	s := stage{dist: dist, late: dist >= block}
	shape := p.loopOf(s)
	if p.Value("unroll") != auto {
		shape.unroll = p.Int("unroll")
	}
	shape.unroll = min(shape.unroll, block/lanes)
	shape.scaled = p.inverse && dist == p.n/2

	group := min(dist, block)
	if group >= shape.step() {
		s.groups = block / group
		s.trips = group / shape.step()
	} else {
		shape.dist = dist
		s.groups = 1
		s.trips = block / shape.step()
	}
	s.routine = stageRoutine(shape)
	return s
}

// loopOf returns the variant's loop for a stage. Those of simd are the five in
// the authors' source.
func (p *problem) loopOf(s stage) stageShape {
	switch {
	case p.Variant() == "reference":
		return stageShape{scalar: true, unroll: 1}
	case p.Variant() == "unrolled":
		return stageShape{unroll: handUnroll}
	case s.late:
		// The other loops name static arrays. This one takes its outputs' addresses from a table.
		return stageShape{unroll: 1, aliased: true}
	case s.dist == 2:
		return stageShape{unroll: 1, scalarTwiddles: true}
	case s.dist == lanes:
		return stageShape{unroll: 1}
	}
	return stageShape{unroll: 2} // the first stage, and those from the fourth on
}

// window is the number of butterflies that the buffers hold together.
func (b *blocking) window() int { return b.block * b.buffers }

// bufferBytes allows for each array's start being rounded up to a line.
func (b *blocking) bufferBytes() int {
	const arrays = 8 // the real and imaginary parts of two inputs, the outputs and the twiddles
	return b.window()*butterflyBytes + arrays*cellmodel.Line
}

func (b *blocking) codeBytes() int {
	var routines []*asm.Routine
	for _, s := range b.stages {
		routines = append(routines, s.routine)
	}
	return codeBytes(routines)
}

// codeBytes is the local store that some routines take, however often each is listed.
func codeBytes(routines []*asm.Routine) (bytes int) {
	for i, r := range routines {
		if !slices.Contains(routines[:i], r) {
			bytes += len(r.Code)
		}
	}
	return bytes
}
