package dwtcell

import "github.com/cellbench/cellbench/cellmodel"

// The 32 tag groups are shared out as follows: one for the gets and one for the
// puts of each buffer of a ring, and one of each for a [copier].
const (
	maxDepth   = 15
	copyGetTag = cellmodel.Tag(2 * maxDepth)
	copyPutTag = copyGetTag + 1
)

// getTags and putTags are indexed by a buffer's place in its ring.
var getTags, putTags = tagsFrom(0), tagsFrom(maxDepth)

func tagsFrom(first int) []cellmodel.Tag {
	tags := make([]cellmodel.Tag, maxDepth)
	for i := range tags {
		tags[i] = cellmodel.Tag(first + i)
	}
	return tags
}

// A ring is buffers of one size in the local store, which are used in turn.
type ring struct{ base, size, count int }

func newRing(spe *cellmodel.SPE, count, size int) ring {
	return ring{base: spe.Alloc(count * size), size: size, count: count}
}

// at returns the address of the buffer for item i, which is at least -count.
func (r ring) at(i int) int { return r.base + (i+r.count)%r.count*r.size }

// A stream is a sequence of items, each of which is fetched into an input
// buffer, worked into an output buffer, and stored.
type stream interface {
	fetch(item int, tag cellmodel.Tag)
	work(item int)
	store(item int, tag cellmodel.Tag)
}

// runStream takes items 0 to n-1 through a number of input buffers and as many
// output buffers. With two of each it is double buffering: the next item is
// asked for once this one has arrived. All are stored when it returns.
func runStream(spe *cellmodel.SPE, s stream, n, buffers int) {
	if buffers == 1 {
		runUnbuffered(spe, s, n)
		return
	}
	ahead := buffers - 1
	for i := range min(ahead, n) {
		s.fetch(i, getTags[i])
	}
	for i := range n {
		spe.Wait(getTags[i%buffers])
		if next := i + ahead; next < n {
			s.fetch(next, getTags[next%buffers])
		}
		s.work(i)
		spe.Wait(putTags[(i+1)%buffers]) // frees the output buffer of the next item
		s.store(i, putTags[i%buffers])
	}
	spe.Wait(putTags...)
}

func runUnbuffered(spe *cellmodel.SPE, s stream, n int) {
	for i := range n {
		s.fetch(i, getTags[0])
		spe.Wait(getTags[0])
		s.work(i)
		s.store(i, putTags[0])
		spe.Wait(putTags[0])
	}
}
