package gemm

import (
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/internal/simd"
)

// tiles gives, for each SIMD level, the size of the tile of C that the outer kernel holds in registers. The vector
// levels' sizes must match the generated assembly, whose tile is three vectors high and takes three quarters of the
// vector registers.
var tiles = [...]struct{ rows, cols int }{
	simd.Portable: {rows: portableRows, cols: portableCols},
	simd.AVX2:     {rows: 12, cols: 4},
	simd.AVX512:   {rows: 24, cols: 8},
}

// These are sizes of the host's hardware, in elements.
const (
	lineElems   = 8 // a cache line
	narrowLanes = 4 // a 256-bit vector
	wideLanes   = 8 // a 512-bit vector
)

// These are the sizes of the pieces in which a product is computed, in elements. Those that name a cache assume no more
// than 32 KiB of L1 and 256 KiB of L2. The package's documentation describes the outer, inner and low kernels.
const (
	packedElems = 16 << 10 // a packed block of A, which must fit the L2 cache together with the next block
	packedDepth = 256      // the columns of a packed block; a strip of B this long stays in the L1 cache
	innerCols   = 3        // the most columns of B in a call of the inner kernel
	innerDepth  = 8 << 10  // the most rows of B in such a call, so that they stay in the L2 cache
	thinDepth   = 8        // the columns of A read at once when B has few columns; halved if B is a vector
	thinElems   = 8 << 10  // the piece of C that is updated at once when B has few columns
)

// These are the limits by which [product.serial] decides whether to pack A, in elements. They are choices, which weigh
// the time to pack A against the quicker reading that packing allows.
const (
	smallElems  = 16 << 10 // AB does not pack an A this small, unless B needs prefetching
	smallElemsB = 64 << 10 // a B this small needs no prefetching
	wholeElems  = 2 << 10  // AᵀB transposes an A this small whole, unless B needs prefetching
)

// These are the limits by which [suitsInner] gives AᵀB to the inner kernel. They are choices too.
const (
	innerElems    = 512 // the most elements of C, whatever its shape
	raggedElems   = 80  // replaces innerElems when the sums are short and do not fill whole vectors
	innerMostRows = 6   // the most rows of C, whatever its width, if the sums are long
)

// These are the limits by which [product.suitsLow] gives AB to the low kernel.
const (
	lowRows  = 4 // the most rows of C
	lowDepth = 8 // the most terms in a sum; with more, the other kernels are faster
)

// evenly returns a block size that cuts n into nearly equal blocks. The size is a multiple of unit, and exceeds
// limit only through being rounded up to that multiple.
func evenly(n, limit, unit int) int {
	return round.Up(round.EqualSize(n, limit), unit)
}
