package gemm

import (
	"unsafe"

	"github.com/cellbench/cellbench/internal/alias"
)

// A cursor is the state of an assembly routine's prefetching, which walks down each column of a block in turn. All
// fields are in bytes. They are integers and not pointers, since a cursor may run past the end of the matrix. The
// type is an alias, and so has no methods, because the generated declarations of the assembly routines repeat it.
type cursor = struct {
	at, end     uintptr // the next address, and where to move on to the next column
	step        uintptr // from one prefetch to the next
	run, stride uintptr // how far to walk down each column, and the distance between the starts of two columns
}

// shapeCursor sets c up for a block with the given rows and stride, both in elements. It returns the step, in
// bytes, at which the given number of prefetches, at least 1, covers cols columns. The step is at most one cache line,
// so that no line is skipped. If there are too few prefetches, they stop short of the block's end.
func shapeCursor(c *cursor, rows, stride, cols, prefetches int) (step int) {
	const elemBytes = 8
	const lineBytes = elemBytes * lineElems
	run := rows*elemBytes + lineBytes/2 // on average, a column starts half a line into its first cache line
	c.run = uintptr(run)
	c.stride = uintptr(stride * elemBytes)
	step = run*cols/prefetches + 1 // the division rounds down, and the cursor must not fall short
	return min(step, lineBytes)
}

// startCursor puts c at the start of data. shapeCursor gives the step.
func startCursor(c *cursor, data []float64, step int) {
	c.at = alias.Address(unsafe.SliceData(data))
	c.end = c.at + c.run
	c.step = uintptr(step)
}

// parkCursor disables c, for a routine that has nothing to prefetch. The cursor stays at the start of inUse, which
// is in the cache anyway.
func parkCursor(c *cursor, inUse []float64) { startCursor(c, inUse, 0) }
