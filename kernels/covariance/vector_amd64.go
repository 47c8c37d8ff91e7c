package covariance

import "github.com/cellbench/cellbench/internal/simd"

func sumAbove(level simd.Level, x []float64, base float64) float64 {
	switch level {
	case simd.AVX512:
		return sumAboveAVX512(x, base)
	case simd.AVX2:
		return sumAboveAVX2(x, base)
	default:
		return sumAbovePortable(x, base)
	}
}

func subtract(level simd.Level, dst, x []float64, by float64) {
	switch level {
	case simd.AVX512:
		subtractAVX512(dst, x, by)
	case simd.AVX2:
		subtractAVX2(dst, x, by)
	default:
		subtractPortable(dst, x, by)
	}
}

func divide(level simd.Level, x []float64, by float64) {
	switch level {
	case simd.AVX512:
		divideAVX512(x, x, by)
	case simd.AVX2:
		divideAVX2(x, x, by)
	default:
		dividePortable(x, x, by)
	}
}
