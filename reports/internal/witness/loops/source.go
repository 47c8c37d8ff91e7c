// Package loops has the scalar loops of three papers, in plain Go. Each loop keeps its paper's statements and their
// order, with slices in place of pointers. docs/glossary.md identifies the papers.
//
// The loops' times are a check on the kernels' hand-built routines. That check is independent only as long as nobody
// tunes the loops, so change one only to bring it closer to its paper.
package loops

import "embed"

// Source holds the package's source files, for the compiler that translates Go to SPU code, the machine code
// of the Cell processor's vector cores.
//
//go:embed gemm.go tdfir.go warp.go
var Source embed.FS
