package spurand

import (
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// A Walker is one SPE's part in a MonteCarlo.
type Walker struct {
	*cellmodel.SPE
	transform
	paths int                      // that this SPE draws
	fill  func(block cellmodel.LS) // with the stream's next uniform words

	sums, parameters cellmodel.LS
	words            cellmodel.LS // a block of uniform words

	// Only the polar method uses the rest.
	queue  cellmodel.LS // two blocks, which start with the accepted words that are not used yet
	queued int          // their size in bytes, less than a block between calls
	polar  polarTest
}

// Sum returns the address of a quantity's sum.
func (w *Walker) Sum(i int) cellmodel.LS { return w.sums + i*spumath.SumBytes }

// Parameter returns the address of a parameter.
func (w *Walker) Parameter(i int) cellmodel.LS { return w.parameters + i*kit.Quadword }

// Batches yields the sizes of the batches that make up this SPE's paths: a Block,
// but for the last.
func (w *Walker) Batches() iter.Seq[int] {
	batches := kit.Pieces(w.paths, Block)
	period := 1                // the batches after which the work repeats, for fast mode
	if w.method == rng.Polar { // whose batches are not alike: each draws one block or two
		period = batches
	}
	return func(yield func(int) bool) {
		for i := range w.Repeat(batches, period) {
			if !yield(min(Block, w.paths-i*Block)) {
				return
			}
		}
	}
}

// Normals fills a block with the stream's next normal variates, as singles.
func (w *Walker) Normals(block cellmodel.LS) {
	if w.method != rng.Polar {
		w.fill(w.words)
		w.Call(normals(w.transform), w.words, block)
		return
	}
	for w.queued < BlockBytes {
		w.fill(w.words)
		end := w.queue + w.queued
		accepted := w.polar.acceptedBytes()
		w.CallExpecting(uint32(end+accepted), sift(w.style), w.words, end)
		w.queued += accepted
	}
	w.Call(normals(w.transform), w.queue, block)
	w.queued -= BlockBytes
}

// Unpacked draws most of this SPE's paths by the polar method, with the rejected
// pairs left in place. It fills the block and calls use, for as long as a whole
// block cannot be too many, and returns the number of paths that are left.
func (w *Walker) Unpacked(block cellmodel.LS, use func()) (left int) {
	left = w.paths
	routine := unpacked(w.style)
	for left >= Block {
		w.fill(w.words)
		bytes := w.polar.acceptedBytes()
		w.CallExpecting(uint32(bytes), routine, w.words, block)
		use()
		left -= bytes / kit.Word
	}
	return left
}
