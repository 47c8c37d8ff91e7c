//go:build !amd64

package doubles

import "github.com/cellbench/cellbench/internal/simd"

// routinesFor returns the plain Go loops at every level, since the vector loops exist only for amd64.
func routinesFor(simd.Level) routines { return portable }
