package dwtcell

import (
	"iter"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file shares a level's rows among the SPEs. Each plane is cut into strips, which are ranges of columns, and
// each strip into items. An item is one row, or in a fused pass a pair of rows. A tile is a run of items.

// A sharing is how the SPEs divide a level.
type sharing struct {
	workers int // the SPEs that take part, from the first on
	// wholeRows gives every strip of a row to one SPE, so that the row's pages can lie in the main memory of that
	// SPE's chip.
	wholeRows bool
}

// share decides how the SPEs divide a level. Separate passes use all the SPEs. A fused pass uses the number of SPEs
// for which the estimated time is least.
func (t *transform) share(chip *cellmodel.Chip, l *level) sharing {
	if !t.fused {
		return sharing{workers: t.spes}
	}
	// Every tile starts with a warm-up: up to maxSteps items that only fill the filter's state. With wholeRows, each
	// SPE has a tile in every strip. So wholeRows is set only if a strip, counted through all the planes, has at least
	// enoughPairs items for each SPE. That number is chosen so that a warm-up adds at most a quarter to those items.
	const enoughPairs = 4 * maxSteps
	_, pairs := t.stripItems(l)
	var best sharing
	shortest := math.Inf(1)
	for workers := 1; workers <= t.spes; workers++ {
		trial := *l
		trial.workers = workers
		severalMemories := t.memories(chip, workers) > 1
		tallEnough := t.planes*pairs >= enoughPairs*workers
		trial.wholeRows = severalMemories && tallEnough
		seconds := t.estimate(chip, &trial)
		if seconds < shortest {
			best = trial.sharing
			shortest = seconds
		}
	}
	return best
}

// estimate returns roughly the seconds that a fused pass takes. It serves only to choose among sharings. It
// overstates the SPEs' time, so that it errs towards using more SPEs.
func (t *transform) estimate(chip *cellmodel.Chip, l *level) float64 {
	const (
		cyclesPerSample = 8   // about twice what 9/7, the slower wavelet, takes on long rows
		cyclesPerItem   = 500 // roughly the latency of a get
		memoryUse       = 0.8 // the fraction of its peak rate that memory reaches when eight SPEs run this pass
	)
	warmUp := t.along(l.rows).steps() // items that are read and not written, for each tile
	var mostCycles, bytes int
	for spe := range l.workers {
		cycles := 0
		for tile := range t.tiles(l, spe) {
			itemSamples := t.rowsPerItem() * tile.strip.len()
			itemCycles := itemSamples*cyclesPerSample + cyclesPerItem
			itemsRead := warmUp + tile.items
			itemsWritten := tile.items
			cycles += itemsRead * itemCycles
			bytes += (itemsRead + itemsWritten) * itemSamples * word
		}
		mostCycles = max(mostCycles, cycles)
	}

	m := &chip.Machine
	// busiestShare is the fraction of the traffic that goes to the busiest chip's memory.
	busiestShare := 1 / float64(t.memories(chip, l.workers))
	if chip.Placement == cellmodel.Local {
		busiestShare = float64(min(l.workers, m.SPEsPerChip)) / float64(l.workers)
	}
	computing := m.Seconds(int64(mostCycles))
	bytesPerSecond := memoryUse * m.PeakBandwidth()
	moving := float64(bytes) * busiestShare / bytesPerSecond
	const secondsPerNs = 1e-9
	messages := 2 * l.workers // one to start each worker, and its answer
	messaging := float64(messages) * m.PPE.MailboxNs * secondsPerNs
	return max(computing, moving) + messaging
}

// memories returns the number of chips whose memory holds the image, when the given number of SPEs work on it.
func (t *transform) memories(chip *cellmodel.Chip, spes int) int {
	switch {
	case chip.Placement == cellmodel.Interleaved:
		return chip.Machine.Chips
	case chip.Placement == cellmodel.Local && t.fused:
		return kit.Pieces(spes, chip.Machine.SPEsPerChip)
	}
	// Either the placement puts every page on the first chip, or the passes are separate. In separate passes every
	// SPE uses every row, so no page is placed and all stay on the first chip.
	return 1
}

// stripItems returns the row at which a strip's items start, and the number of items.
func (t *transform) stripItems(l *level) (top, count int) {
	if t.fused {
		return l.rows.pairs(t.along(l.rows).firstParity())
	}
	return l.rows.lo, l.rows.len()
}

// A tile is a run of rows in one strip of one plane.
type tile struct {
	plane int
	strip span // starts at a multiple of stripUnit, and so perhaps before the first column
	top   int  // the coordinate of the first row, which in a fused pass may lie above the plane
	items int  // the number of rows, or in a fused pass of pairs of rows
}

// tiles yields an SPE's share of a level. The items are numbered down each strip, strip after strip and plane after
// plane, and each SPE has a consecutive range of them. With wholeRows, each strip is shared out separately, so an SPE
// has the same rows of every strip.
func (t *transform) tiles(l *level, spe int) iter.Seq[tile] {
	top, perStrip := t.stripItems(l)
	strips := t.strips(l)
	together := strips // the number of strips that are shared out at once
	if l.wholeRows {
		together = 1
	}
	total := t.planes * together * perStrip // the items that are shared out at once
	return func(yield func(tile) bool) {
		for firstStrip := 0; firstStrip < strips; firstStrip += together {
			next, end := parallel.Split(total, parallel.Anywhere, l.workers, spe)
			for next < end {
				stripsBefore, item := next/perStrip, next%perStrip
				plane, stripInPlane := stripsBefore/together, stripsBefore%together
				run := tile{
					plane: plane,
					strip: t.nthStrip(l, firstStrip+stripInPlane),
					top:   top + item*t.rowsPerItem(),
					items: min(perStrip-item, end-next),
				}
				if !yield(run) {
					return
				}
				next += run.items
			}
		}
	}
}

// place puts the rows of each SPE's tiles in the memory of that SPE's chip.
func (t *transform) place(chip *cellmodel.Chip, l *level) {
	for spe := range l.workers {
		for tile := range t.tiles(l, spe) {
			pass := &rowPass{transform: t, level: l, tile: tile}
			pass.placeTile(chip, spe)
		}
	}
}

// placeTile puts the current tile's samples and coefficients in the memory of an SPE's chip. It uses none of the
// pass's buffers, so the pass need not be running.
func (p *rowPass) placeTile(chip *cellmodel.Chip, spe int) {
	const noBuffer cellmodel.LS = 0 // only the pieces' places in main memory matter
	bottom := p.top + p.items*p.rowsPerItem()
	rows := span{p.top, bottom}.within(p.rows)
	columns := p.strip.within(p.columns)
	for y := rows.lo; y < rows.hi; y++ {
		samples := p.samplePiece(noBuffer, y, p.strip).wholeLines()
		chip.Place(samples.ea, samples.size, spe)
		for _, band := range p.bandPieces(noBuffer, y, columns) {
			if band.size > 0 {
				chip.Place(band.ea, band.size, spe)
			}
		}
	}
}
