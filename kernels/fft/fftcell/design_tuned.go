package fftcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// staging is the number of blocks that may be on their way to the second phase.
const staging = 4

// A plan is the tuned variant's way through one size. The input is the matrix
// of the first phase and the output that of the second, which has a row for
// each column of the first. SPE i of p has tiles i, i+p, i+2p and so on of each.
// A block is the part of a tile of the first phase that goes to one tile of the second.
type plan struct {
	spes          int
	first, second phase
	storeUse

	firstPasses, secondPasses []*asm.Routine // of each phase, by pass
	transpose                 *asm.Routine
}

// A storeUse is what a plan keeps in the local stores.
type storeUse struct {
	// resident is set if the second phase's tiles all fit the local stores.
	// Otherwise they wait in main memory.
	resident bool
	// buffers is the number for tiles that come from main memory: 1 or 2.
	buffers int
	// keepsTables is set if the twiddles between the phases stay in the local
	// stores. Otherwise each tile's are fetched with it.
	keepsTables bool
}

// complete gives a plan its routines and the best use of a local store of so many
// usable bytes. It reports whether there is one that fits.
func (p *plan) complete(store int, inverse bool) bool {
	p.first.radices = split(p.first.rows, radices[0])
	p.second.radices = split(p.second.rows, radices[0])
	// Routines take time to build, so see first whether the data fit without them.
	if p.listLength() > cellmodel.MaxList {
		return false
	}
	if !p.fit(store, 0) {
		return false
	}
	p.firstPasses = p.first.routines(firstPass, inTime, inverse)
	p.secondPasses = p.second.routines(lastPass, inFrequency, inverse)
	p.transpose = transposeRoutine(transposeShape{from: p.first.rowShape, to: p.second.rowShape})
	routines := slices.Concat(p.firstPasses, p.secondPasses, []*asm.Routine{p.transpose})
	return p.fit(store, codeBytes(routines))
}

// fit sets the best storeUse that leaves room for some bytes of routines, and reports whether there is one.
func (p *plan) fit(store, code int) bool {
	const (
		slideBytes = 1 << 10 // bounds the routines that move rows
		tableShare = 15      // kept tables take at most a fifteenth of the store
	)
	lists := maxChunks * cellmodel.RoundUp(p.listLength()*kit.ListElement, quadword)
	tables := p.rounds(&p.first)
	keepsTables := tables == 1 || tables*p.tableBytes() <= store/tableShare
	for _, resident := range []bool{true, false} {
		for _, buffers := range []int{2, 1} {
			p.storeUse = storeUse{resident: resident, buffers: buffers, keepsTables: keepsTables}
			if p.bufferBytes()+lists+code+slideBytes <= store {
				return true
			}
		}
	}
	return false
}

// bufferBytes is the room for the layout and the passes' twiddles.
func (p *plan) bufferBytes() (total int) {
	l := p.layout()
	for _, ring := range []kit.Buffers{l.firstTiles, l.secondTiles, l.blocks, l.tables} {
		total += ring.Count * cellmodel.RoundUp(ring.Bytes, cellmodel.Line)
	}
	for _, ph := range []*phase{&p.first, &p.second} {
		for pass := 1; pass < len(ph.radices); pass++ {
			total += cellmodel.RoundUp(ph.span(pass)*twiddleBytes(ph.radices[pass]), cellmodel.Line)
		}
	}
	return total
}

// rounds is the most tiles of a phase that one SPE has.
func (p *plan) rounds(ph *phase) int { return kit.Pieces(ph.tiles(), p.spes) }

// listLength is the most pieces in a chunk.
func (p *plan) listLength() int {
	piecesPerRow := 1
	if p.second.columns%2 == 1 {
		piecesPerRow = 3 // a row of output may start and end inside a quadword
	}
	return max(p.first.longestChunk(), p.second.longestChunk()*piecesPerRow)
}

// firstTile is the size of a tile of the first phase, which is cut into whole blocks.
func (p *plan) firstTile() int { return p.second.tiles() * p.second.width * p.first.pitch }

// secondTile is the size of a tile of the second phase, in whole lines.
func (p *plan) secondTile() int {
	return cellmodel.RoundUp(p.second.rows*p.second.pitch, cellmodel.Line)
}

// tableBytes is the size of one tile's twiddles between the phases: a row for
// each row of a block, then one for each block.
func (p *plan) tableBytes() int {
	rows := p.second.width + p.second.tiles()
	return cellmodel.RoundUp(rows*p.first.width*pointBytes, cellmodel.Line)
}

// A layout is the buffers that every SPE has, at the same addresses.
type layout struct {
	// There are no secondTiles unless the plan is resident; the first phase's then serve.
	firstTiles, secondTiles kit.Buffers
	blocks                  kit.Buffers // transposed, on their way to the second phase
	tables                  kit.Buffers // of the twiddles between the phases
}

func (p *plan) layout() layout {
	l := layout{
		firstTiles: kit.Buffers{Count: p.buffers, Bytes: max(p.firstTile(), p.secondTile())},
		blocks:     kit.Buffers{Count: staging, Bytes: p.first.width * p.second.pitch, FirstTag: blockTag},
		tables:     kit.Buffers{Count: 1, Bytes: p.tableBytes()},
	}
	if p.resident {
		l.firstTiles = kit.Buffers{Count: min(p.buffers, p.rounds(&p.first)), Bytes: p.firstTile()}
		l.secondTiles = kit.Buffers{Count: p.rounds(&p.second), Bytes: p.secondTile()}
	}
	if p.keepsTables {
		l.tables.Count = p.rounds(&p.first)
	}
	return l
}
