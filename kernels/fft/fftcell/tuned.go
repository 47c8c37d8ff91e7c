package fftcell

import (
	"context"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// Chunk c has tag c.
const (
	blockTag cellmodel.Tag = chunks + iota*staging
	wholeTag               // of a table or a whole tile
)

// tuned is the offload that carries out a plan.
type tuned struct {
	*plan
	passes                   int
	in, out, spill, turnings cellmodel.EA
	inOrder, outOrder        []int
}

func (p *problem) simulateTuned(ctx context.Context, chip *cellmodel.Chip) (kernels.Outcome, error) {
	plan, err := newPlan(p.n, p.SPEs(), p.inverse)
	if err != nil {
		return kernels.Outcome{}, err
	}
	t := &tuned{plan: plan, passes: p.passes, inOrder: plan.first.order(), outOrder: plan.second.order()}
	t.in = chip.Alloc(p.n*pointSize + t.first.pitch) // the last tile may read past the last row
	t.out = chip.Alloc(p.n * pointSize)
	t.turnings = chip.Alloc(t.first.tiles() * t.tableBytes())
	crossings := 1.0
	if !t.resident {
		t.spill, crossings = chip.Alloc(t.second.tiles()*t.secondTile()), 2
		for tile := range t.second.tiles() {
			chip.Place(t.spill.Add(tile*t.secondTile()), t.secondTile(), tile%t.spes)
		}
	}
	if chip.Mode == cellmodel.Exact {
		cellmodel.Put(chip, t.in, p.signal.Data)
		for tile := range t.first.tiles() {
			cellmodel.Put(chip, t.turnings.Add(tile*t.tableBytes()), t.turnTable(tile, p.scale()))
		}
	}
	var region cellmodel.Region
	if err := chip.Run(ctx, func(ppe *cellmodel.PPE) { region = ppe.Offload(t.spes, t.program) }); err != nil {
		return kernels.Outcome{}, err
	}
	cellmodel.Get(chip, t.out, p.result.Data)
	return kernels.Outcome{Region: region.Per(p.passes), Metrics: []kernels.Metric{{Name: "memory-crossings", Value: crossings}}}, nil
}

// turnTable returns a tile's twiddles for the turn, as vectors. Row k of column
// j needs twiddle j·k, which is the product of one for the row's place in its
// block and one for the block.
func (p *plan) turnTable(tile int, scale float32) (table []float32) {
	addRow := func(k int, scale float32) {
		for j := tile * p.first.width; j < (tile+1)*p.first.width; j += lanes {
			var re, im [lanes]float32
			for i := range lanes {
				w := fft.Twiddle((j+i)*k, p.first.rows*p.first.columns)
				re[i], im[i] = scale*real(w), scale*imag(w)
			}
			table = append(append(table, re[:]...), im[:]...)
		}
	}
	for k := range p.second.width {
		addRow(k, scale)
	}
	for block := range p.second.tiles() {
		addRow(block*p.second.width, 1)
	}
	return table
}

// A tunedSPE is one SPE's part. It counts its own tiles from 0, as rounds.
type tunedSPE struct {
	*tuned
	layout
	spe   *cellmodel.SPE
	lists [chunks]*cellmodel.List
}

func (t *tuned) program(spe *cellmodel.SPE) {
	s := &tunedSPE{tuned: t, layout: t.layOut(spe.Alloc), spe: spe}
	for c := range s.lists {
		s.lists[c] = spe.NewList(t.listLength())
	}
	s.storeTwiddles(&t.first, s.firstTwiddles)
	s.storeTwiddles(&t.second, s.secondTwiddles)
	for round := 0; t.keepsTables() && round < s.rounds(&t.first); round++ {
		s.getTable(round)
	}
	spe.Wait(wholeTag)
	meetAll(spe, cellmodel.Signal2)
	startTiming(spe)
	for range t.passes {
		s.firstPhase()
		meetAll(spe, cellmodel.Signal1)
		s.secondPhase()
		meetAll(spe, cellmodel.Signal2)
	}
}

func (s *tunedSPE) storeTwiddles(ph *phase, at []int) {
	for pass := 1; pass < len(at); pass++ {
		cellmodel.Store(s.spe, at[pass], ph.twiddles(pass))
	}
}

func (s *tunedSPE) rounds(ph *phase) int { return sizes.Pieces(ph.tiles()-s.spe.ID, s.spes) }
func (s *tunedSPE) tile(round int) int   { return round*s.spes + s.spe.ID }

// inTurn returns the buffer for a round.
func inTurn(buffers []int, round int) int { return buffers[round%len(buffers)] }

func (s *tunedSPE) getTable(round int) {
	s.spe.GetAll(inTurn(s.tables, round), s.turnings.Add(s.tile(round)*s.tableBytes()), s.tableBytes(), wholeTag)
}

// firstPhase decimates in time. DMA gathers a tile's rows in digit-reversed
// order, and the first pass runs on each chunk as it arrives.
func (s *tunedSPE) firstPhase() {
	ph, rounds := &s.first, s.rounds(&s.first)
	for round := range rounds {
		tile := inTurn(s.firstTiles, round)
		if round == 0 || s.buffers == 1 {
			s.gather(round)
		}
		if !s.keepsTables() {
			s.getTable(round)
		}
		for c := range ph.chunks() {
			s.spe.Wait(cellmodel.Tag(c))
			first, end := ph.chunk(c)
			for row := first; row < end && ph.columns%2 == 1; row++ {
				if at := tile + row*ph.pitch; s.inOrder[row]%2 == 1 {
					s.spe.Call(slideRoutine(slideShape{ph.width, -1}), at, at)
				}
			}
			s.leafPass(ph, s.firstPasses[0], tile, c)
		}
		if s.buffers > 1 && round+1 < rounds {
			s.gather(round + 1)
		}
		for pass := 1; pass < len(ph.radices); pass++ {
			s.twiddledPass(ph, s.firstPasses[pass], tile, pass, s.firstTwiddles[pass])
		}
		s.spe.Wait(wholeTag)
		s.exchange(round)
	}
	s.waitFor(blockTag, staging)
}

func (s *tunedSPE) waitFor(first cellmodel.Tag, count int) {
	var tags [max(chunks, staging)]cellmodel.Tag
	for i := range count {
		tags[i] = first + cellmodel.Tag(i)
	}
	s.spe.Wait(tags[:count]...)
}

// gather orders a tile of the input, each row from the start of its quadword.
func (s *tunedSPE) gather(round int) {
	ph := &s.first
	for c, list := range s.lists[:ph.chunks()] {
		first, end := ph.chunk(c)
		list.Reset()
		for _, row := range s.inOrder[first:end] {
			list.Add(s.in.Add((row*ph.columns+s.tile(round)*ph.width)*pointSize&^(quadword-1)), ph.pitch)
		}
		s.spe.GetList(inTurn(s.firstTiles, round)+first*ph.pitch, list, cellmodel.Tag(c))
	}
}

func (s *tunedSPE) leafPass(ph *phase, r *asm.Routine, tile, c int) {
	first, end := ph.chunk(c)
	s.spe.Call(r, tile+first*ph.pitch, ph.pitch, ph.radices[0]*ph.pitch, (end-first)/ph.radices[0])
}

func (s *tunedSPE) twiddledPass(ph *phase, r *asm.Routine, tile, pass, twiddles int) {
	span := ph.span(pass)
	s.spe.Call(r, tile, span*ph.pitch, ph.pitch, span, twiddles, ph.rows/span/ph.radices[pass])
}

// exchange turns each block of a finished tile, and sends it to its tile of the
// second phase. The SPEs start at different blocks, so as not to queue at one.
func (s *tunedSPE) exchange(round int) {
	from, to := &s.first, &s.second
	tile, table := inTurn(s.firstTiles, round), inTurn(s.tables, round)
	column := s.tile(round) * from.width
	for i := range to.tiles() {
		block, buffer, tag := (i+s.spe.ID)%to.tiles(), inTurn(s.blocks, i), blockTag+cellmodel.Tag(i%staging)
		s.spe.Wait(tag)
		s.spe.Call(s.turn, tile+block*to.width*from.pitch, buffer, table, table+(to.width+block)*from.width*pointSize)
		target := s.spill.Add(block * s.secondTile())
		if s.resident {
			target = cellmodel.LocalEA(block%s.spes, s.secondTiles[block/s.spes])
		}
		s.spe.Put(buffer, target.Add(column*to.pitch), min(from.width, from.columns-column)*to.pitch, tag)
	}
}

// secondPhase decimates in frequency. Each chunk leaves as soon as its last pass
// is done, and DMA scatters its rows back into order.
func (s *tunedSPE) secondPhase() {
	ph, rounds := &s.second, s.rounds(&s.second)
	fetch := func(round int) {
		if !s.resident && round < rounds {
			s.waitFor(0, chunks)
			s.spe.GetAll(inTurn(s.secondTiles, round), s.spill.Add(s.tile(round)*s.secondTile()), s.secondTile(), wholeTag)
		}
	}
	for round := range rounds {
		tile := inTurn(s.secondTiles, round)
		if round == 0 || s.buffers == 1 {
			fetch(round)
		}
		s.spe.Wait(wholeTag)
		for pass := len(ph.radices) - 1; pass > 0; pass-- {
			s.twiddledPass(ph, s.secondPasses[pass], tile, pass, s.secondTwiddles[pass])
		}
		if s.buffers > 1 {
			fetch(round + 1)
		}
		for c := range ph.chunks() {
			s.leafPass(ph, s.secondPasses[0], tile, c)
			s.scatter(round, c)
		}
	}
	s.waitFor(0, chunks)
}

// scatter sends a chunk to the output. A list takes its pieces from consecutive
// quadwords, so rows that are short or start at an odd point are moved first.
func (s *tunedSPE) scatter(round, c int) {
	ph, list := &s.second, s.lists[c]
	first, end := ph.chunk(c)
	column := s.tile(round) * ph.width
	points := min(ph.width, ph.columns-column)
	start := inTurn(s.secondTiles, round) + first*ph.pitch
	s.spe.Wait(cellmodel.Tag(c))
	list.Reset()
	packed := start
	for i, row := range s.outOrder[first:end] {
		index := row*ph.columns + column
		head := index % 2
		if at := start + i*ph.pitch; at != packed || head == 1 {
			s.spe.Call(slideRoutine(slideShape{ph.width, head}), at, packed)
		}
		for _, piece := range [...]int{head, (points - head) &^ 1, (points - head) % 2} {
			if piece > 0 {
				list.Add(s.out.Add(index*pointSize), piece*pointSize)
				index, packed = index+piece, packed+cellmodel.RoundUp(piece*pointSize, quadword)
			}
		}
	}
	s.spe.PutList(start, list, cellmodel.Tag(c))
}
