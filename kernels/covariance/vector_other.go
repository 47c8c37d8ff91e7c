//go:build !amd64

package covariance

import "github.com/cellbench/cellbench/internal/simd"

func sumAbove(_ simd.Level, x []float64, base float64) float64 { return sumAbovePortable(x, base) }

func subtract(_ simd.Level, dst, x []float64, by float64) { subtractPortable(dst, x, by) }

func divide(_ simd.Level, x []float64, by float64) { dividePortable(x, x, by) }
