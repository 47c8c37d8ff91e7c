//go:build !amd64

package doubles

import "github.com/cellbench/cellbench/internal/simd"

func routinesFor(simd.Level) routines { return portable }
