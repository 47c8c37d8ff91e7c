// Package vector has CreditMetrics' loops in the SPU's intrinsics, with two doubles to a vector.
package vector

import "embed"

// Source holds the package's source files, to be compiled for the SPU.
//
//go:embed normals.go revalue.go
var Source embed.FS
