package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An SPE's 32 DMA tags are shared out as follows: one for each buffer of the input ring, one for each buffer of the
// output ring, and two for a [copier].
const (
	maxDepth = 15 // the most buffers in a ring

	firstGetTag cellmodel.Tag = 0
	firstPutTag cellmodel.Tag = maxDepth
	copyGetTag  cellmodel.Tag = 2 * maxDepth
	copyPutTag                = copyGetTag + 1
)

// A stream is a sequence of items. fetch starts the gets into an item's input buffer, work computes the item's output
// buffer, and store starts the puts from the output buffer.
type stream interface {
	fetch(item int)
	work(item int)
	store(item int)
}

// runStream takes items 0 to n-1 through two rings of equal length, and returns once all are stored. Like the
// authors' source, and unlike [kit.Prefetch], it fetches a later item only after the current item has arrived.
func runStream(s stream, n int, in, out kit.Ring) {
	if in.Len() == 1 {
		runUnbuffered(s, n, in, out)
		return
	}
	ahead := in.Len() - 1
	for i := range min(ahead, n) {
		s.fetch(i)
	}
	for i := range n {
		in.At(i).Wait()
		if i+ahead < n {
			s.fetch(i + ahead)
		}
		s.work(i)
		out.At(i + 1).Wait() // frees the output buffer of the next item
		s.store(i)
	}
	out.Wait()
}

// runUnbuffered is runStream for rings of one buffer, where DMA cannot overlap the work.
func runUnbuffered(s stream, n int, in, out kit.Ring) {
	for i := range n {
		s.fetch(i)
		in.Wait()
		s.work(i)
		s.store(i)
		out.Wait()
	}
}
