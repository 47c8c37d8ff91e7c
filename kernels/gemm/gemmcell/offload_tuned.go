package gemmcell

import (
	"cmp"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A tunedOffload runs the tuned variant. Each SPE computes whole blocks of C, so the PPE has nothing to add. A
// block stays in the local store while the SPE fetches successive panels of A and B, each by one DMA list.
type tunedOffload struct {
	Product
	blocking
	buffers int // for each matrix
}

// planTuned chooses the blocking for p. The result can run only if its blocking fits the local store.
func planTuned(m *machine.Machine, p Product) *tunedOffload {
	const usualBuffers = 2
	t := &tunedOffload{Product: p, buffers: cmp.Or(p.chosen.buffers, usualBuffers)}
	whole := p.asTile()
	whole.m = even(whole.m) // as a Matrix is padded
	whole.k = even(whole.k)
	planner := planner{Machine: m, transposed: p.Transposed, whole: whole, buffers: t.buffers}
	t.blocking = planner.best(p.SPEs, p.chosen.tile)
	return t
}

// control is the code that each SPE runs. For each of its blocks, the SPE adds up the panels while it fetches later
// ones, and then starts the DMA that writes the block to main memory.
func (t *tunedOffload) control(spe *cellmodel.SPE) {
	if spe.ID >= t.spes { // the blocking leaves this SPE idle
		return
	}
	in := newOperands(spe, &t.Product, t.size, t.buffers)
	firstOutTag := cellmodel.Tag(t.buffers) // after the operands' tags
	out := newBoxRing(spe, t.buffers, t.size.inC(), firstOutTag)
	laneSums := spe.Alloc(t.size.m * t.size.n * laneSumsBytes) // AᵀB's sums of even and of odd terms; unused in AB

	down, across, panels := t.counts()
	// SPE.Share would count the idle SPEs too.
	first, end := parallel.Split(down*across, parallel.Anywhere, t.spes, spe.ID)
	blocks := end - first

	// A step is one panel of one of this SPE's blocks.
	tileAt := func(step int) tile {
		index := first + step/panels // among all the blocks of C, row by row
		row, column := index/across, index%across
		panel := step % panels
		return t.tile(row, column, panel)
	}
	fetch := func(step int) {
		if step < blocks*panels {
			in.fetch(step, tileAt(step))
		}
	}
	// Unlike kit.Prefetch, these loops prepare a block's output before they start that step's fetch.
	ahead := t.buffers - 1
	for step := range ahead {
		fetch(step)
	}
	for block := range blocks {
		inC := tileAt(block * panels).inC()
		target := t.C.rect(inC)
		c := alignedWith(target, out.At(block))
		c.Wait()           // for the put of the buffer's previous block
		c.ListRows(target) // build the put's DMA list while the first panels are still arriving
		sums := c.LS
		if t.Transposed {
			sums = laneSums
		}
		for panel := range panels {
			step := block*panels + panel
			fetch(step + ahead)
			part := tileAt(step)
			a, b := in.await(step, part)
			t.update(spe, part, sums, a, b)
		}
		if t.Transposed {
			pairs := inC.rows * inC.cols / 2 // of elements
			spe.Call(addLanes(), c.LS, laneSums, pairs)
		}
		spe.PutList(c.LS, c.List, c.Tag)
	}
	out.Wait()
}

// update adds one panel's terms to a block's sums, a register tile at a time. The block's first panel overwrites
// the sums.
func (t *tunedOffload) update(spe *cellmodel.SPE, part tile, sums, a, b cellmodel.LS) {
	rows, cols := registerSides(t.Transposed)
	sumBytes := kit.Double // for each element of C
	rowStep := kit.Double  // bytes in A from the terms of one row of C to those of the next
	pitchA := part.m * kit.Double
	if t.Transposed {
		sumBytes = laneSumsBytes
		rowStep = part.k * kit.Double
		pitchA = part.k * kit.Double
	}
	pitchB := part.k * kit.Double
	pitchC := part.m * sumBytes
	pairs := part.k / 2 // of terms
	isFirstPanel := part.l == 0
	timing := spe.Chip().Machine.SPU.Timing()
	piece := registerTile{transposed: t.Transposed, fresh: isFirstPanel, timing: timing}
	for j := 0; j < part.n; j += cols {
		for i := 0; i < part.m; i += rows {
			piece.rows = min(rows, part.m-i)
			piece.cols = min(cols, part.n-j)
			firstC := sums + i*sumBytes + j*pitchC
			firstA := a + i*rowStep
			firstB := b + j*pitchB
			spe.Call(tunedRoutine(piece), firstC, pitchC, firstA, pitchA, firstB, pitchB, pairs)
		}
	}
}
