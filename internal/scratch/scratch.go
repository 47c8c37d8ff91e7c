// Package scratch lends the native kernels their working memory. For a kernel that
// streams its data, clearing new memory would take as long as a pass of the work.
package scratch

import "sync"

// A Pool keeps buffers between calls, until the garbage collector finds them unused.
// The zero value is ready, and it is safe for concurrent use.
type Pool[T any] struct{ buffers sync.Pool }

// leastLength is the fewest elements in a buffer. With elements of 4 bytes or more, a buffer then has at least
// 32 KiB, and Go's allocator starts an object of that size on a page. A buffer therefore starts on a cache line, and
// the whole vectors counted from its start do not straddle two lines.
const leastLength = 1 << 13

// Get returns a buffer of at least n elements, whose contents are arbitrary. It is a pointer so that Put need not
// allocate one for the sync.Pool.
func (p *Pool[T]) Get(n int) *[]T {
	buffer, ok := p.buffers.Get().(*[]T)
	if !ok || len(*buffer) < n {
		buffer = new(make([]T, max(n, leastLength)))
	}
	return buffer
}

// Put takes a buffer back. The borrower must not use it again.
func (p *Pool[T]) Put(buffer *[]T) { p.buffers.Put(buffer) }
