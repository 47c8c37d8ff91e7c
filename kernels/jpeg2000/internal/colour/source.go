//go:build !spu

package colour

import "embed"

// Source is the package, for the SPU's compiler.
//
//go:embed colour.go vector.go
var Source embed.FS
