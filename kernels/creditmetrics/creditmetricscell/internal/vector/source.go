// Package vector has CreditMetrics' loops in the SPU's intrinsics, with two doubles to a vector. The SPU is the
// processor of the Cell's vector cores. A vector is also four 32-bit words, of which words 0 and 2 are the doubles'
// upper halves. Madd(a, b, c) is a·b + c, and Nmsub(a, b, c) is c - a·b. Roundtf and Extend convert between the
// doubles and single-precision numbers in words 0 and 2.
package vector

import "embed"

// Source holds the package's source files, to be compiled for the SPU.
//
//go:embed normals.go revalue.go
var Source embed.FS
