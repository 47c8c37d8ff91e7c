package dwtcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The 32 tags are shared out as follows: one for the gets and one for the puts
// of each buffer of a ring, and one of each for a [copier].
const (
	maxDepth = 15 // the most buffers in a ring

	firstGetTag cellmodel.Tag = 0
	firstPutTag cellmodel.Tag = maxDepth
	copyGetTag  cellmodel.Tag = 2 * maxDepth
	copyPutTag                = copyGetTag + 1
)

// A stream is a sequence of items, each of which is fetched into its input
// buffer, worked into its output buffer, and stored.
type stream interface {
	fetch(item int)
	work(item int)
	store(item int)
}

// runStream takes items 0 to n-1 through two rings of one length. Unlike
// [kit.Prefetch], and like the authors' source, it asks for a later item only
// once this one has arrived. All are stored when it returns.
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

func runUnbuffered(s stream, n int, in, out kit.Ring) {
	for i := range n {
		s.fetch(i)
		in.Wait()
		s.work(i)
		s.store(i)
		out.Wait()
	}
}
