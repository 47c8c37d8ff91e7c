//go:build !spu

package coder

import "embed"

// Source is the package, for the SPU's compiler.
//
//go:embed block.go context.go decode.go encode.go mq*.go reference.go routines.go simd*.go unrolled*.go
var Source embed.FS
