package fftcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The chunks of a tile have the DMA tags 0 to maxChunks-1. These tags come after them.
const (
	blockTag cellmodel.Tag = maxChunks                  // the first staging buffer's; the others count up from it
	wholeTag cellmodel.Tag = maxChunks + stagingBuffers // for the get of a table or a whole tile
)

// quadwordPoints is the number of points in a quadword. DMA moves whole, aligned quadwords, or a lone point.
const quadwordPoints = quadword / pointBytes

// tuned is the offload that carries out a plan. See [plan] for blocks, [phase] for tiles and passes, and [maxChunks]
// for chunks.
type tuned struct {
	*plan
	problem *problem
	in, out cellmodel.EA
	// spill holds the second phase's tiles in main memory, unless the plan is resident.
	spill cellmodel.EA
	// tileTwiddles holds the twiddles between the phases: one table for each tile of the first phase.
	tileTwiddles cellmodel.EA
	// inOrder and outOrder give the matrix's row for each row of a tile.
	inOrder, outOrder []int
}

// newTuned allocates the main memory that a plan needs.
func (p *problem) newTuned(chip *cellmodel.Chip, plan *plan) *tuned {
	t := &tuned{plan: plan, problem: p, inOrder: plan.first.order(), outOrder: plan.second.order()}
	t.in = chip.Alloc(p.n*pointBytes + t.first.pitch) // the last tile may read past the last row
	t.out = chip.Alloc(p.n * pointBytes)
	t.tileTwiddles = chip.Alloc(t.first.tiles() * t.tableBytes())
	if !t.resident {
		t.spill = chip.Alloc(t.second.tiles() * t.secondTileBytes())
		for tile := range t.second.tiles() {
			chip.Place(t.spilled(tile), t.secondTileBytes(), t.owner(tile))
		}
	}
	return t
}

// spilled returns the address in main memory of a tile of the second phase, for a plan that is not resident.
func (t *tuned) spilled(tile int) cellmodel.EA { return t.spill.Add(tile * t.secondTileBytes()) }

// tableOf returns the address in main memory of a tile's twiddles between the phases.
func (t *tuned) tableOf(tile int) cellmodel.EA { return t.tileTwiddles.Add(tile * t.tableBytes()) }

func (t *tuned) Put(chip *cellmodel.Chip) {
	cellmodel.Put(chip, t.in, t.problem.signal)
	for tile := range t.first.tiles() {
		cellmodel.Put(chip, t.tableOf(tile), t.makeTable(tile, t.problem.scale()))
	}
}

// Run does all the repeats, and reports the mean time of one transform.
func (t *tuned) Run(ppe *cellmodel.PPE) kernels.Outcome {
	region := ppe.Offload(t.problem.SPEs(), t.control)
	crossings := 2.0 // times that the data come from main memory and go back
	if t.resident {
		crossings = 1
	}
	return kernels.Outcome{Region: region.Per(t.problem.repeats), Metrics: []kernels.Metric{
		{Name: "memory-crossings", Value: crossings},
		{Name: "spes-used", Value: float64(t.spes)},
	}}
}

func (t *tuned) Get(chip *cellmodel.Chip) { cellmodel.Get(chip, t.out, t.problem.result) }

// makeTable returns a tile's twiddles between the phases, as vectors. Row k of column j needs twiddle j·k. To keep the
// table small, that twiddle is stored as two factors: one for the row's place in its block, which includes scale, and
// one for the block.
func (p *plan) makeTable(tile int, scale float32) (table []float32) {
	n := p.first.rows * p.first.columns
	firstColumn := tile * p.first.width
	addRow := func(k int, scale float32) {
		for j := firstColumn; j < firstColumn+p.first.width; j += lanes {
			var re, im [lanes]float32
			for i := range lanes {
				w := fft.Twiddle((j+i)*k, n)
				re[i] = scale * real(w)
				im[i] = scale * imag(w)
			}
			table = append(table, re[:]...)
			table = append(table, im[:]...)
		}
	}
	for k := range p.second.width {
		addRow(k, scale)
	}
	const unscaled = 1
	for block := range p.second.tiles() {
		addRow(block*p.second.width, unscaled)
	}
	return table
}

// A tunedSPE is the state of one SPE. The SPE works on one of its tiles in each round, starting with round 0.
type tunedSPE struct {
	*tuned
	spe *cellmodel.SPE

	firstTiles, secondTiles, tables kit.Ring       // indexed by round; their DMA uses wholeTag or the chunks' tags
	blocks                          kit.Ring       // the staging buffers, for transposed blocks
	chunks                          kit.Ring       // only a tag and a list for each chunk of a tile
	firstTwiddles, secondTwiddles   []cellmodel.LS // by pass
}

// newSPE allocates an SPE's buffers, and gives it its copy of the passes' twiddles.
func (t *tuned) newSPE(spe *cellmodel.SPE) *tunedSPE {
	l := t.layout()
	s := &tunedSPE{tuned: t, spe: spe, firstTiles: kit.NewRing(spe, l.firstTiles)}
	s.secondTiles = s.firstTiles
	if t.resident {
		s.secondTiles = kit.NewRing(spe, l.secondTiles)
	}
	s.blocks = kit.NewRing(spe, l.blocks)
	s.tables = kit.NewRing(spe, l.tables)
	s.firstTwiddles = storeTwiddles(spe, &t.first)
	s.secondTwiddles = storeTwiddles(spe, &t.second)
	s.chunks = kit.NewRing(spe, kit.Buffers{Count: maxChunks, ListLength: t.listLength()})
	return s
}

// control is the program of each SPE. Each transform is the two phases, with a barrier after each. The
// barriers take the two signal registers in turn.
func (t *tuned) control(spe *cellmodel.SPE) {
	if spe.ID >= t.spes { // the plan leaves this SPE idle
		return
	}
	s := t.newSPE(spe)
	if t.keepsTables {
		for round := range s.ownRounds(&t.first) {
			s.getTable(round)
		}
	}
	spe.Wait(wholeTag)
	allToAllBarrier(spe, t.spes, cellmodel.Signal2)
	startTiming(spe)
	for range t.problem.repeats {
		s.firstPhase()
		allToAllBarrier(spe, t.spes, cellmodel.Signal1)
		s.secondPhase()
		allToAllBarrier(spe, t.spes, cellmodel.Signal2)
	}
}

// storeTwiddles puts the twiddles of each pass but pass 0 in the local store, and returns their addresses by pass.
func storeTwiddles(spe *cellmodel.SPE, ph *phase) []cellmodel.LS {
	at := make([]cellmodel.LS, len(ph.radices))
	for pass := 1; pass < len(at); pass++ {
		table := ph.twiddles(pass)
		at[pass] = spe.Alloc(len(table) * pointBytes)
		cellmodel.Store(spe, at[pass], table)
	}
	return at
}

// ownRounds returns the number of a phase's tiles that this SPE has.
func (s *tunedSPE) ownRounds(ph *phase) int {
	// Count the tiles from this SPE's first onwards. There are none if the phase's tiles run out before this SPE.
	remaining := max(ph.tiles()-s.tile(0), 0)
	return kit.Pieces(remaining, s.spes)
}

// tile returns the number, within its phase, of this SPE's tile in a round.
func (s *tunedSPE) tile(round int) int { return round*s.spes + s.spe.ID }

// prefetched reports whether a round's tile is fetched during the round before, which takes a second buffer.
func (s *tunedSPE) prefetched(round int) bool { return round > 0 && s.buffers > 1 }

// getTable starts to fetch a round's twiddles between the phases.
func (s *tunedSPE) getTable(round int) {
	from := s.tableOf(s.tile(round))
	s.spe.GetAll(s.tables.At(round).LS, from, s.tableBytes(), wholeTag)
}

// firstPhase transforms this SPE's tiles of the input by decimation in time, and sends them to the second phase. DMA
// gathers a tile's rows in digit-reversed order, and the leaf pass runs on each chunk as it arrives.
func (s *tunedSPE) firstPhase() {
	ph := &s.first
	rounds := s.ownRounds(ph)
	for round := range rounds {
		tile := s.firstTiles.At(round).LS
		if !s.prefetched(round) {
			s.gather(round)
		}
		if !s.keepsTables {
			s.getTable(round)
		}
		for c := range ph.chunks() {
			s.chunks.At(c).Wait()
			if ph.unaligned() {
				s.alignRows(tile, c)
			}
			s.leafPass(ph, s.firstPasses[0], tile, c)
		}
		// The next gather reuses the chunks' tags and lists, so it can start only now. That rules out kit.Prefetch.
		if round+1 < rounds && s.prefetched(round+1) {
			s.gather(round + 1)
		}
		for pass := 1; pass < len(ph.radices); pass++ {
			s.twiddledPass(ph, s.firstPasses[pass], tile, pass, s.firstTwiddles[pass])
		}
		s.spe.Wait(wholeTag) // for the table
		s.exchange(round)
	}
	s.blocks.Wait()
}

// alignRows shifts back by one point each row of chunk c that started half way through a quadword in main memory.
func (s *tunedSPE) alignRows(tile cellmodel.LS, c int) {
	ph := &s.first
	first, end := ph.chunk(c)
	for row := first; row < end; row++ {
		rowStart := s.inOrder[row] * ph.columns // in points; a tile's first column is even, so it can be left out
		startedHalfWay := rowStart%quadwordPoints != 0
		if startedHalfWay {
			at := tile + row*ph.pitch
			s.spe.Call(slideRoutine(slideShape{width: ph.width, by: -1}), at, at)
		}
	}
}

// gather starts to get a round's tile of the input. Each row's address is rounded down to a quadword, as DMA
// requires.
func (s *tunedSPE) gather(round int) {
	ph := &s.first
	tile := s.firstTiles.At(round).LS
	column := s.tile(round) * ph.width
	for c := range ph.chunks() {
		chunk := s.chunks.At(c)
		first, end := ph.chunk(c)
		chunk.List.Reset()
		for _, row := range s.inOrder[first:end] {
			offset := (row*ph.columns + column) * pointBytes
			aligned := offset - offset%quadword
			chunk.List.Add(s.in.Add(aligned), ph.pitch)
		}
		s.spe.GetList(tile+first*ph.pitch, chunk.List, chunk.Tag)
	}
}

// leafPass runs the pass that has no twiddles, on one chunk of a tile.
func (s *tunedSPE) leafPass(ph *phase, r *asm.Routine, tile cellmodel.LS, c int) {
	first, end := ph.chunk(c)
	radix := ph.radices[0]
	firstRow := tile + first*ph.pitch
	rowStride, butterflyStride := ph.pitch, radix*ph.pitch
	butterflies := (end - first) / radix
	s.spe.Call(r, firstRow, rowStride, butterflyStride, butterflies)
}

// twiddledPass runs a pass other than the leaf pass, on a whole tile.
func (s *tunedSPE) twiddledPass(ph *phase, r *asm.Routine, tile cellmodel.LS, pass int, twiddles cellmodel.LS) {
	span := ph.span(pass)
	transforms := ph.rows / span / ph.radices[pass]
	rowStride, butterflyStride := span*ph.pitch, ph.pitch
	butterflies := span // in each transform
	s.spe.Call(r, tile, rowStride, butterflyStride, butterflies, twiddles, transforms)
}

// exchange twiddles and transposes each block of a finished tile, and sends the block to its tile of the second
// phase. Each SPE starts at a different block, so that the SPEs do not all send to the same destination at once.
func (s *tunedSPE) exchange(round int) {
	from, to := &s.first, &s.second
	tile, table := s.firstTiles.At(round).LS, s.tables.At(round).LS
	perBlock := table + to.width*s.tableRowBytes() // the table's second part, which has a row for each block
	column := s.tile(round) * from.width
	columns := min(from.width, from.columns-column)
	for i := range to.tiles() {
		block := (i + s.spe.ID) % to.tiles()
		buffer := s.blocks.At(i)
		blockTwiddles := perBlock + block*s.tableRowBytes()
		firstRow := tile + block*to.width*from.pitch
		buffer.Wait()
		s.spe.Call(s.transpose, firstRow, buffer.LS, table, blockTwiddles)
		// Block b belongs to tile b of the second phase, where this tile's columns are rows.
		destination := s.secondTileHome(block).Add(column * to.pitch)
		buffer.Put(destination, columns*to.pitch)
	}
}

// secondTileHome returns where a tile of the second phase is assembled: in its SPE's local store if the plan is
// resident, and otherwise in main memory.
func (s *tunedSPE) secondTileHome(tile int) cellmodel.EA {
	if !s.resident {
		return s.spilled(tile)
	}
	round := tile / s.spes
	return cellmodel.LocalEA(s.owner(tile), s.secondTiles.At(round).LS)
}

// secondPhase transforms this SPE's tiles of the transposed matrix by decimation in frequency. Each chunk is sent to
// the output as soon as its last pass is done, and DMA scatters the rows back into order.
func (s *tunedSPE) secondPhase() {
	ph := &s.second
	rounds := s.ownRounds(ph)
	for round := range rounds {
		tile := s.secondTiles.At(round).LS
		if !s.prefetched(round) {
			s.getSpilled(round)
		}
		s.spe.Wait(wholeTag)
		for pass := len(ph.radices) - 1; pass > 0; pass-- {
			s.twiddledPass(ph, s.secondPasses[pass], tile, pass, s.secondTwiddles[pass])
		}
		if round+1 < rounds && s.prefetched(round+1) {
			s.getSpilled(round + 1)
		}
		for c := range ph.chunks() {
			s.leafPass(ph, s.secondPasses[0], tile, c)
			s.scatter(round, c)
		}
	}
	s.chunks.Wait()
}

// getSpilled starts to fetch a round's tile of the second phase from main memory. It does nothing if the plan is
// resident, since the tile is then in the local store already.
func (s *tunedSPE) getSpilled(round int) {
	if s.resident {
		return
	}
	s.chunks.Wait() // an earlier round's output may still be leaving this buffer
	from := s.spilled(s.tile(round))
	s.spe.GetAll(s.secondTiles.At(round).LS, from, s.secondTileBytes(), wholeTag)
}

// scatter starts to put chunk c of a round's tile in the output. A DMA list takes its pieces from consecutive
// quadwords of the local store, so a row is first moved if an earlier row left a gap, or if the row starts at an odd
// point of the output.
func (s *tunedSPE) scatter(round, c int) {
	ph := &s.second
	chunk := s.chunks.At(c)
	first, end := ph.chunk(c)
	column := s.tile(round) * ph.width
	points := min(ph.width, ph.columns-column)
	start := s.secondTiles.At(round).LS + first*ph.pitch
	chunk.Wait()
	chunk.List.Reset()
	packed := start // where the list's next piece must lie
	for i, row := range s.outOrder[first:end] {
		index := row*ph.columns + column
		// The row goes as a body of whole quadwords, with a head and a tail of at most one point each.
		head := index % quadwordPoints
		tail := (points - head) % quadwordPoints
		body := points - head - tail
		at := start + i*ph.pitch
		if at != packed || head == 1 {
			s.spe.Call(slideRoutine(slideShape{width: ph.width, by: head}), at, packed)
		}
		for _, piece := range [...]int{head, body, tail} {
			if piece > 0 {
				chunk.List.Add(s.out.Add(index*pointBytes), piece*pointBytes)
				index += piece
				packed += cellmodel.RoundUp(piece*pointBytes, quadword)
			}
		}
	}
	s.spe.PutList(start, chunk.List, chunk.Tag)
}
