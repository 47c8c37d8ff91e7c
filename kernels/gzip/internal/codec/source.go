//go:build !spu

package codec

import "embed"

// Source holds the package's source files, to be compiled for the SPU.
//
//go:embed bits.go block.go deflate.go fold.go format.go huffman.go inflate.go
//go:embed reference.go routines.go simd.go table.go unrolled.go
var Source embed.FS
