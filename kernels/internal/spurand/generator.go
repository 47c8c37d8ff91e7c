// Package spurand implements package rng in SPU code: the generators of uniform random numbers, the transforms to
// normal variates, and the offload of a Monte Carlo simulation.
//
// The routines work on one block at a time: 624 words of 32 bits, the size of the Mersenne Twister's state. A path
// is one sample of a simulation, and a stream is one independent generator. A lane is one of the four words of a
// vector register. See docs/glossary.md for the Cell's terms, and [kit.Style] for the styles of loop.
package spurand

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Block is the number of words that a routine produces or consumes in one call, and BlockBytes is their size.
const (
	Block      = rng.StateWords
	BlockBytes = kit.Word * Block
)

// The transforms take uniform words in pairs, and give normal variates in pairs.
const (
	pairWords  = 2
	pairBytes  = pairWords * kit.Word
	blockPairs = Block / pairWords
)

// A Generator is a routine that produces uniform words, with its initial state. The routine's arguments are the
// local-store addresses of the state, which it updates, and of a block to fill.
type Generator struct {
	Routine *asm.Routine
	State   []uint32 // at most MaxStateBytes
}

// MaxStateBytes is the size of the buffer for a state in the local store. The Twister's routine keeps two copies of
// its state there.
const MaxStateBytes = 2 * BlockBytes

// Placed is a generator whose state has been allocated in main memory.
type Placed struct {
	Generator
	at cellmodel.EA
}

// stateTag is the tag of the DMA that fetches a generator's state.
const stateTag cellmodel.Tag = 0

func (g Generator) stateBytes() int { return len(g.State) * kit.Word }

// Place allocates main memory for the state, on the chip of the SPE that will use it.
func (g Generator) Place(chip *cellmodel.Chip, spe int) Placed {
	at := chip.Alloc(g.stateBytes())
	chip.Place(at, g.stateBytes(), spe)
	return Placed{Generator: g, at: at}
}

// Put copies the state to main memory.
func (g Placed) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, g.at, g.State) }

// Start fetches the state into the SPE's local store. It returns a function that fills a block with the generator's
// next words.
func (g Placed) Start(spe *cellmodel.SPE) (fill func(block cellmodel.LS)) {
	state := kit.NewBuffer(spe, MaxStateBytes, stateTag)
	state.Get(g.at, g.stateBytes())
	state.Wait()
	return func(block cellmodel.LS) { spe.Call(g.Routine, state.LS, block) }
}
