package spurand

import (
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// A Walker is one SPE's state in a [MonteCarlo]. It supplies normal variates to the simulation's Walk.
type Walker struct {
	*cellmodel.SPE
	transform
	paths int                      // how many paths this SPE draws
	fill  func(block cellmodel.LS) // fills a block with the stream's next uniform words

	sums, parameters cellmodel.LS // where the running sums and the parameters start; see Sum and Parameter
	words            cellmodel.LS // a block of uniform words

	// Only the polar method uses these fields.
	queue  cellmodel.LS // a buffer of two blocks, which starts with the accepted pairs that are not yet used
	queued int          // the size of those pairs in bytes; less than a block between calls of Normals
	polar  polarTest
}

// Sum returns the local-store address of the running sum for MonteCarlo.Quantities[i].
func (w *Walker) Sum(i int) cellmodel.LS { return w.sums + i*spumath.SumBytes }

// Parameter returns the local-store address of MonteCarlo.Parameters[i].
func (w *Walker) Parameter(i int) cellmodel.LS { return w.parameters + i*kit.Quadword }

// Batches divides this SPE's paths into batches, and yields the size of each. Every batch has Block paths, except
// that the last may have fewer. Fast mode may skip batches, so the loop's body must follow the rules of
// [cellmodel.SPE.Repeat]: in particular, it must not break or return.
func (w *Walker) Batches() iter.Seq[int] {
	batches := kit.Pieces(w.paths, Block)
	period := 1 // every whole batch does the same work
	if w.method == rng.Polar {
		// Rejection makes a batch draw a varying number of blocks, so the work never repeats.
		period = batches
	}
	return func(yield func(int) bool) {
		for i := range w.Repeat(batches, period) {
			paths := min(Block, w.paths-i*Block)
			if !yield(paths) {
				return
			}
		}
	}
}

// Normals fills a block with the stream's next normal variates, in single precision.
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
		newEnd := end + accepted // what sift must return
		w.CallExpecting(uint32(newEnd), sift(w.style), w.words, end)
		w.queued += accepted
	}
	w.Call(normals(w.transform), w.queue, block) // this also moves the queue's second block to the front
	w.queued -= BlockBytes
}

// Unpacked draws most of this SPE's paths by the polar method, one variate per path, without removing the rejected
// pairs. It repeatedly fills block and calls use, which must mask out the rejected lanes with [Accepted]. It stops
// when fewer than Block paths remain, since another block could then yield too many, and returns the number that
// remain.
func (w *Walker) Unpacked(block cellmodel.LS, use func()) (left int) {
	left = w.paths
	routine := unpacked(w.style)
	for left >= Block {
		w.fill(w.words)
		bytes := w.polar.acceptedBytes()
		w.CallExpecting(uint32(bytes), routine, w.words, block)
		use()
		left -= bytes / kit.Word // each accepted word is one path
	}
	return left
}
