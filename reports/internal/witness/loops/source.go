// Package loops is three papers' scalar loops in plain Go. Each keeps its paper's statements and their order, with
// slices for pointers. They are evidence only while nobody tunes them, so change one only to bring it nearer its paper.
package loops

import "embed"

// Source is the package, for the SPU's compiler.
//
//go:embed gemm.go tdfir.go warp.go
var Source embed.FS
