// Package vector is RC5 in the SPU's intrinsics, with four blocks to a pair of vectors.
//
// Each exported function does to its groups what rc5.Encrypt or rc5.Decrypt does to their bytes. Its keys are the
// schedule's words, each in all four lanes.
package vector

import "embed"

// Source is the package, for the SPU's compiler.
//
//go:embed vector.go tuned.go
var Source embed.FS
