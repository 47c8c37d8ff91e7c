package doubles

import "github.com/cellbench/cellbench/internal/simd"

// routinesFor returns the loops for a level of vector instructions.
func routinesFor(level simd.Level) routines {
	switch level {
	case simd.AVX512:
		return routines{
			addScaled:       addScaledAVX512,
			addSingles:      addSinglesAVX512,
			scale:           scaleAVX512,
			divide:          divideAVX512,
			difference:      differenceAVX512,
			centre:          centreAVX512,
			rotate:          rotateAVX512,
			dot:             dotAVX512,
			weightedSquares: weightedSquaresAVX512,
			timesZero:       timesZeroAVX512,
			timesZero32:     timesZero32AVX512,
		}
	case simd.AVX2:
		return routines{
			addScaled:       addScaledAVX2,
			addSingles:      addSinglesAVX2,
			scale:           scaleAVX2,
			divide:          divideAVX2,
			difference:      differenceAVX2,
			centre:          centreAVX2,
			rotate:          rotateAVX2,
			dot:             dotAVX2,
			weightedSquares: weightedSquaresAVX2,
			timesZero:       timesZeroAVX2,
			timesZero32:     timesZero32AVX2,
		}
	}
	return portable
}
