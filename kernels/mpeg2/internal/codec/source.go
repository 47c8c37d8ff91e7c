//go:build !spu

package codec

import "embed"

//go:generate go run ./internal/gen

// Source holds the package's source files, to be compiled for the SPU.
//
//go:embed batch.go codes.go coding.go frame.go parse.go parse_bits.go parse_blocks.go parse_motion.go
//go:embed reference.go routines.go simd.go tables.go unrolled.go
var Source embed.FS
