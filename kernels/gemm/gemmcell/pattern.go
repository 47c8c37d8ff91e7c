package gemmcell

import (
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// A pattern tells fast mode how the shapes of a sequence of tiles come again.
// The sequence is cut into runs, each of which may end with an odd tile.
type pattern struct {
	period int // tiles, within a run
	run    int // tiles; 0 if the sequence is all one
	runs   int // before the same shapes come again
}

// repeat yields count indices from the first, as [cellmodel.SPE.Repeat] does.
func (p pattern) repeat(spe *cellmodel.SPE, first, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		walk := func(start, end int) bool {
			for i := range spe.Repeat(end-start, p.period) {
				if !yield(start + i) {
					return false
				}
			}
			return true
		}
		if p.run == 0 {
			walk(first, first+count)
			return
		}
		for r := range spe.Repeat(sizes.Pieces(first%p.run+count, p.run), p.runs) {
			start := (first/p.run + r) * p.run
			if !walk(max(start, first), min(start+p.run, first+count)) {
				return
			}
		}
	}
}
