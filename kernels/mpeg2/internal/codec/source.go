//go:build !spu

package codec

import "embed"

//go:generate go run ./internal/gen

// Source is the package, for the SPU's compiler.
//
//go:embed batch.go codes.go coding.go frame.go parse.go parse_bits.go parse_blocks.go parse_motion.go
//go:embed reference.go routines.go simd.go tables.go unrolled.go
var Source embed.FS
