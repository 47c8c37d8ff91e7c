//go:build !spu

package codec

import "embed"

//go:generate go run ./internal/gen

// Source holds the source files that are compiled for the SPU. It leaves out those that only the host needs: doc.go,
// this file, and the files whose names begin with host or zcodec.
//
//go:embed batch.go codes.go coding.go frame.go idct.go idct_simd.go loops.go
//go:embed parse.go parse_bits.go parse_blocks.go parse_faults.go parse_fetch.go parse_motion.go parse_predict.go
//go:embed reference.go routines.go simd.go tables.go unrolled.go
var Source embed.FS
