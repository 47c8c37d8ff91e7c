package bic

import (
	"math"
	"math/big"
)

// A face must be aligned to the last bit as Colorado State University's programs align it (see align.go). Their C
// library almost always rounds its trigonometric functions correctly. Package math may be off in the last bit, and
// differently on each processor. These functions work in extra precision and then round.

// sincos returns the sine and cosine of x, which must be within ±π/2.
func sincos(x float64) (sin, cos float64) {
	s, c := taylor(x)
	sin, _ = s.Float64()
	cos, _ = c.Float64()
	return sin, cos
}

// atan returns the arctangent of t.
func atan(t float64) float64 {
	// Refine math.Atan by one Newton step on t cos x - sin x = 0.
	x := math.Atan(t)
	sin, cos := taylor(x)
	difference := new(big.Float).Mul(cos, big.NewFloat(t))
	difference.Sub(difference, sin)
	residual, _ := difference.Float64()
	slope := math.Hypot(1, t) // minus the derivative, at the root
	return x + residual/slope
}

// taylor sums the Taylor series of the sine and cosine of x. If x is within ±π/2, they are right to 30 decimals.
func taylor(x float64) (sin, cos *big.Float) {
	const bits = 128 // of precision
	const terms = 36 // of the two series together
	sin = new(big.Float).SetPrec(bits)
	cos = new(big.Float).SetPrec(bits)
	term := big.NewFloat(1).SetPrec(bits) // ±xⁿ/n!, whose sign changes after every odd n
	for n := range terms {
		if n%2 == 0 {
			cos.Add(cos, term)
		} else {
			sin.Add(sin, term)
			term.Neg(term)
		}
		term.Mul(term, big.NewFloat(x))
		term.Quo(term, big.NewFloat(float64(n+1)))
	}
	return sin, cos
}
