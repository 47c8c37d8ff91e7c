// Package simd says which vector instructions the host's native code may use.
package simd

import (
	"os"

	"golang.org/x/sys/cpu"

	_ "github.com/cellbench/cellbench/internal/platform" // stops the build on an unsupported processor
)

// A Level is a set of vector instructions. Each includes those before it.
type Level int

const (
	Portable Level = iota // plain Go
	AVX2                  // 256 bits, with FMA and BMI2
	AVX512                // 512 bits: F, VL, BW, DQ and VBMI
)

var names = [...]string{"portable", "avx2", "avx512"}

func (l Level) String() string { return names[l] }

// Best is the widest level that this processor supports. Setting the environment variable CELLBENCH_SIMD to the name of
// a lower level selects that level instead. Any other value is ignored.
var Best = detect()

// Levels lists the levels up to Best, so that one test can cover each path.
func Levels() []Level {
	all := []Level{Portable, AVX2, AVX512}
	return all[:Best+1]
}

// detect returns the value of Best.
func detect() Level {
	x := &cpu.X86
	hasAVX2 := x.HasAVX2 && x.HasFMA && x.HasBMI2
	hasAVX512 := x.HasAVX512F && x.HasAVX512VL && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VBMI
	limit := os.Getenv("CELLBENCH_SIMD")
	switch {
	case limit == Portable.String() || !hasAVX2:
		return Portable
	case limit == AVX2.String() || !hasAVX512:
		return AVX2
	}
	return AVX512
}
