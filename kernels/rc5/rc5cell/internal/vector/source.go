// Package vector is RC5 in the intrinsics of the SPU, the Cell's vector processor. It works on a [Group] of four blocks
// at a time, in a pair of vectors.
//
// Each exported function does to its groups what rc5.Encrypt or rc5.Decrypt does to their bytes. Its keys are the
// schedule's words, two to a [Pair], with each word repeated in all four lanes of a vector: keys[0] is added to a block
// before the rounds, and keys[i] belongs to round i.
package vector

import "embed"

// Source holds the package's source files, to be compiled for the SPU.
//
//go:embed vector.go tuned.go
var Source embed.FS
