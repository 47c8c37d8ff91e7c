//go:build !spu

package coder

import "embed"

// Source holds the package's source files, to be compiled for the SPU.
//
//go:embed block.go context.go decode.go encode.go gain.go mq*.go quantise.go routines.go
//go:embed reference*.go simd*.go unrolled*.go
var Source embed.FS
