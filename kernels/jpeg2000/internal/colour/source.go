//go:build !spu

package colour

import "embed"

// Source holds the package's source files, to be compiled for the SPU.
//
//go:embed colour.go simd.go
var Source embed.FS
