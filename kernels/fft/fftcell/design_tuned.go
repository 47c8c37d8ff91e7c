package fftcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/kernels/kit"
)

// stagingBuffers is the number of buffers for transposed blocks that are on their way to the second phase. It is a
// choice: more buffers let more puts overlap the next transposition, but each takes a tag and local store.
const stagingBuffers = 4

// A plan is how the tuned variant transforms one size. The first phase sees the input as a matrix. The second phase
// works on the transpose of that matrix, and writes the output. Each phase works on tiles, which are groups of
// whole columns. With p SPEs, SPE i has tiles i, i+p, i+2p and so on of each phase.
//
// A block is the part of a first-phase tile that goes to one second-phase tile. It has as many rows as that tile has
// columns. As a block is transposed, each point is multiplied by a twiddle factor, a root of unity. These factors are
// called the twiddles between the phases, to tell them from those within a phase's passes.
type plan struct {
	spes          int
	first, second phase
	storeUse

	firstPasses, secondPasses []*asm.Routine // the routines of each phase, by pass
	transpose                 *asm.Routine
}

// A storeUse is what a plan keeps in the local stores.
type storeUse struct {
	// resident is set if the second phase's tiles all fit the local stores.
	// Otherwise they wait in main memory.
	resident bool
	// buffers is the number of buffers for tiles that come from main memory: 1 or 2.
	buffers int
	// keepsTables is set if the twiddles between the phases stay in the local stores. Otherwise each tile's table of
	// twiddles is fetched with the tile.
	keepsTables bool
}

// complete chooses the plan's radices, routines and storeUse for a local store with store usable bytes. It reports
// whether the plan fits.
func (p *plan) complete(store int, inverse bool) bool {
	p.first.radices = chooseRadices(p.first.rows, maxRadix)
	p.second.radices = chooseRadices(p.second.rows, maxRadix)
	if p.listLength() > cellmodel.MaxList {
		return false
	}
	// Routines take time to build, so see first whether the data fit without them.
	const noCode = 0
	dataFit := p.chooseStoreUse(store, noCode)
	if !dataFit {
		return false
	}
	p.firstPasses = p.first.routines(inputPass, inTime, inverse)
	p.secondPasses = p.second.routines(outputPass, inFrequency, inverse)
	p.transpose = transposeRoutine(transposeShape{from: p.first.rowShape, to: p.second.rowShape})
	routines := slices.Concat(p.firstPasses, p.secondPasses, []*asm.Routine{p.transpose})
	return p.chooseStoreUse(store, codeBytes(routines))
}

// chooseStoreUse sets the best storeUse that fits in store bytes, of which the routines take code bytes. It reports
// whether any storeUse fits.
func (p *plan) chooseStoreUse(store, code int) bool {
	const (
		// slideBytes is ample room for the three versions of slideRoutine that a plan may call, which have a few dozen
		// instructions each.
		slideBytes = bytesize.KiB
		// Several tables are kept only if they take at most 1/tableShare of the store, about 16 KiB on a real Cell.
		// That is a choice: a kept table saves a get for each tile, but leaves less room for tiles.
		tableShare = 15
	)
	listBytes := cellmodel.RoundUp(p.listLength()*kit.ListElement, quadword)
	room := store - code - slideBytes - maxChunks*listBytes // for the buffers

	tables := p.rounds(&p.first)
	tablesAreSmall := tables*p.tableBytes() <= store/tableShare
	keepsTables := tablesAreSmall || tables == 1 // one table takes the same room whether it is kept or fetched

	// Staying out of main memory is worth more than a second buffer.
	for _, resident := range []bool{true, false} {
		for _, buffers := range []int{2, 1} {
			p.storeUse = storeUse{resident: resident, buffers: buffers, keepsTables: keepsTables}
			if p.bufferBytes() <= room {
				return true
			}
		}
	}
	return false
}

// bufferBytes returns the local store that the layout's buffers and the passes' twiddles take.
func (p *plan) bufferBytes() (total int) {
	l := p.layout()
	for _, ring := range []kit.Buffers{l.firstTiles, l.secondTiles, l.blocks, l.tables} {
		total += ring.Count * cellmodel.RoundUp(ring.Bytes, cellmodel.Line)
	}
	for _, ph := range []*phase{&p.first, &p.second} {
		for pass := 1; pass < len(ph.radices); pass++ { // pass 0 has no twiddles
			passBytes := ph.span(pass) * twiddleBytes(ph.radices[pass])
			total += cellmodel.RoundUp(passBytes, cellmodel.Line)
		}
	}
	return total
}

// rounds returns the most tiles of a phase that one SPE has.
func (p *plan) rounds(ph *phase) int { return kit.Pieces(ph.tiles(), p.spes) }

// owner returns the SPE that has a tile of either phase.
func (p *plan) owner(tile int) int { return tile % p.spes }

// listLength returns the most elements that the DMA list of a chunk needs.
func (p *plan) listLength() int {
	piecesPerRow := 1
	if p.second.unaligned() {
		// A row of output may start and end inside a quadword. It then has a head, whole quadwords and a tail.
		piecesPerRow = 3
	}
	return max(p.first.longestChunk(), p.second.longestChunk()*piecesPerRow)
}

// firstTileBytes returns the size in bytes of a tile of the first phase, with its rows rounded up to whole blocks.
func (p *plan) firstTileBytes() int {
	blocks, blockRows := p.second.tiles(), p.second.width
	return blocks * blockRows * p.first.pitch
}

// secondTileBytes returns the size in bytes of a tile of the second phase, rounded up to whole lines.
func (p *plan) secondTileBytes() int {
	return cellmodel.RoundUp(p.second.rows*p.second.pitch, cellmodel.Line)
}

// tableBytes returns the size of one tile's table of twiddles between the phases. The table has a row of twiddles for
// each row of a block, and then a row for each block.
func (p *plan) tableBytes() int {
	rows := p.second.width + p.second.tiles()
	return cellmodel.RoundUp(rows*p.tableRowBytes(), cellmodel.Line)
}

// tableRowBytes returns the size of a row of a tile's table: a twiddle for each of the tile's columns.
func (p *plan) tableRowBytes() int { return p.first.width * pointBytes }

// A layout is the buffers that every SPE has, at the same addresses.
type layout struct {
	// If the plan is not resident, secondTiles is empty, and the second phase reuses firstTiles.
	firstTiles, secondTiles kit.Buffers
	blocks                  kit.Buffers // for transposed blocks on their way to the second phase
	tables                  kit.Buffers // for the twiddles between the phases
}

// layout returns the buffers that the plan needs with its current storeUse.
func (p *plan) layout() layout {
	l := layout{
		blocks: kit.Buffers{Count: stagingBuffers, Bytes: p.first.width * p.second.pitch, FirstTag: blockTag},
		tables: kit.Buffers{Count: 1, Bytes: p.tableBytes()},
	}
	if p.resident {
		l.firstTiles = kit.Buffers{Count: min(p.buffers, p.rounds(&p.first)), Bytes: p.firstTileBytes()}
		l.secondTiles = kit.Buffers{Count: p.rounds(&p.second), Bytes: p.secondTileBytes()}
	} else {
		l.firstTiles = kit.Buffers{Count: p.buffers, Bytes: max(p.firstTileBytes(), p.secondTileBytes())}
	}
	if p.keepsTables {
		l.tables.Count = p.rounds(&p.first)
	}
	return l
}
