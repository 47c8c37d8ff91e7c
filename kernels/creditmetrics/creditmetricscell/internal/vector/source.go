// Package vector has CreditMetrics' loops in the SPU's intrinsics, with two doubles to a vector.
package vector

import "embed"

// Source is the package, for the SPU's compiler.
//
//go:embed normals.go revalue.go
var Source embed.FS
