package fftcell

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// This file cuts up the work of the FFTC variants. The tuned variant's design starts in design_tuned.go.

const (
	// minPointsPerSPE is the fewest that FFTC takes: two vectors for each of the butterflies' two inputs.
	minPointsPerSPE = 4 * lanes
	// butterflyBytes is the buffer space for a butterfly's two inputs and two outputs.
	butterflyBytes = 4 * pointBytes
	// handUnroll is the number of vectors that a trip takes in the variant "unrolled". It is a choice, twice the most
	// in the authors' source: a longer trip hides more latency, and takes more code.
	handUnroll = 4
	// maxBuffers is the most blocks in a local store at once. Each takes two DMA tags, so the next power of two would
	// take all 32 and leave none for signalTag.
	maxBuffers = 8
)

// A blocking is how FFTC cuts an SPE's part of a stage into blocks. Its counts are powers of two, and block·buffers
// is at most share.
type blocking struct {
	share   int // butterflies for each SPE
	block   int // butterflies in each buffer, and in each call of a routine
	buffers int // blocks in the local store at once
	stages  []stage
}

// A stage is one of the log₂ n passes over the data. Its butterflies fall into groups, which are runs that share a
// twiddle.
type stage struct {
	dist int // the distance in points from a sum to its difference in the output; also the length of a group
	// late is set if a group is at least as long as a block. FFTC has a separate loop for such stages.
	late    bool
	routine *asm.Routine
	// groups and trips are the iterations of the routine's outer and inner loops for one block.
	groups, trips int
}

// newBlocking returns the blocking with the largest block that blockRange allows and the local store can hold.
func (p *problem) newBlocking() (*blocking, error) {
	butterflies := p.n / 2 // in a stage
	share := butterflies / p.SPEs()
	smallest, largest := p.blockRange(share)
	if largest > share {
		return nil, fmt.Errorf("block=%d is more than the %d butterflies that each SPE has; "+
			"use a smaller block", largest, share)
	}

	store := cellmodel.UsableStore(&p.Machine)
	tableBytes := butterflies * pointBytes // a twiddle for each
	for block := largest; ; block /= 2 {
		b := &blocking{share: share, block: block, buffers: min(p.Int("buffers"), share/block)}
		for dist := 1; dist < p.n; dist *= 2 {
			b.stages = append(b.stages, p.newStage(dist, block))
		}
		if tableBytes+b.bufferBytes()+b.codeBytes() <= store {
			return b, nil
		}
		if block == smallest {
			return nil, fmt.Errorf("FFTC needs %d bytes of twiddles, %d of buffers and %d of code, "+
				"and a local store has room for %d; use variant=tuned, or a smaller n or block",
				tableBytes, b.bufferBytes(), b.codeBytes(), store)
		}
	}
}

// blockRange returns the range of block sizes to try, in butterflies. Unless the key block gives a size, the largest
// size follows the authors' rule: the buffers hold an SPE's whole share, but take no more than a quarter of the local
// store. A block is always at least one vector.
func (p *problem) blockRange(share int) (smallest, largest int) {
	if p.Int("block") > 0 {
		return p.Int("block"), p.Int("block")
	}
	quarterStore := p.Machine.SPU.LocalStore() / 4
	window := min(share, quarterStore/butterflyBytes)
	return lanes, max(window/p.Int("buffers"), lanes)
}

// newStage returns the stage whose groups have dist butterflies, with its routine for blocks of the given size.
func (p *problem) newStage(dist, block int) stage {
	s := stage{dist: dist, late: dist >= block}
	shape := p.loopOf(s)
	if p.Int("unroll") > 0 {
		shape.unroll = p.Int("unroll")
	}
	shape.unroll = min(shape.unroll, block/lanes)
	isLast := dist == p.n/2
	shape.scaled = p.inverse && isLast

	group := min(dist, block)
	if group >= shape.step() {
		s.groups = block / group
		s.trips = group / shape.step()
	} else { // a trip spans several groups, so the routine has a single loop
		shape.dist = dist
		s.groups = 1
		s.trips = block / shape.step()
	}
	s.routine = stageRoutine(shape)
	return s
}

// loopOf returns the variant's loop for a stage. For simd, it is the loop that the authors' source has there.
func (p *problem) loopOf(s stage) stageShape {
	const secondStageDist, thirdStageDist = 2, 4
	switch {
	case p.Variant() == "reference":
		return stageShape{scalar: true, unroll: 1}
	case p.Variant() == "unrolled":
		return stageShape{unroll: handUnroll}
	case s.late:
		// In the source, the other loops name static arrays. The late loop takes its outputs' addresses from a table,
		// so a compiler cannot rule out aliasing.
		return stageShape{unroll: 1, aliased: true}
	case s.dist == secondStageDist:
		return stageShape{unroll: 1, scalarTwiddles: true}
	case s.dist == thirdStageDist:
		return stageShape{unroll: 1}
	}
	return stageShape{unroll: 2} // the first stage, and those from the fourth on
}

// window returns the number of butterflies that the buffers hold together.
func (b *blocking) window() int { return b.block * b.buffers }

// bufferBytes returns the local store that the buffers take, allowing for each array to be aligned to a line.
func (b *blocking) bufferBytes() int {
	const arrays = 8 // a real and an imaginary array for each input, for the outputs and for the twiddles
	return b.window()*butterflyBytes + arrays*cellmodel.Line
}

// codeBytes returns the local store that the stages' routines take.
func (b *blocking) codeBytes() int {
	var routines []*asm.Routine
	for _, s := range b.stages {
		routines = append(routines, s.routine)
	}
	return codeBytes(routines)
}

// codeBytes returns the local store that the routines take. A routine that is listed twice counts once.
func codeBytes(routines []*asm.Routine) (bytes int) {
	for i, r := range routines {
		if !slices.Contains(routines[:i], r) {
			bytes += len(r.Code)
		}
	}
	return bytes
}
