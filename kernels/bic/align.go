package bic

import (
	"math"
	"math/big"
)

// Histogram equalisation treats the brightest value as a special case (see equalise). So in a saturated portrait,
// the last bit of an interpolated pixel can make a visible difference. To agree with CSU's images, this file rounds
// exactly as CSU's program does, step by step. The explicit conversions to float64 stop the compiler from fusing
// multiplications with additions.

// A transform is a map of the plane in homogeneous coordinates.
type transform [3][3]float64

// alignment returns the rotation, scaling and shift that take a pixel of the
// face to its place in the portrait.
func alignment(eyes Eyes) *transform {
	dx := eyes[1].X - eyes[0].X
	dy := eyes[1].Y - eyes[0].Y
	middle := Point{(eyes[0].X + eyes[1].X) / 2, (eyes[0].Y + eyes[1].Y) / 2}
	scale := (rightEyeX - leftEyeX) / math.Sqrt(float64(dx*dx)+float64(dy*dy))
	sin, cos := sincos(-atan(dy / dx))
	// From the portrait to the face: move the eyes' middle to the origin, scale, turn, and move it to its place.
	m := transform{{1, 0, -middle.X}, {0, 1, -middle.Y}, {0, 0, 1}}
	m = m.then(transform{{scale, 0, 0}, {0, scale, 0}, {0, 0, 1}})
	m = m.then(transform{{cos, -sin, 0}, {sin, cos, 0}, {0, 0, 1}})
	m = m.then(transform{{1, 0, (leftEyeX + rightEyeX) / 2}, {0, 1, eyeY}, {0, 0, 1}})
	return m.inverse()
}

// then returns the transform that applies m first, and next after it.
func (m transform) then(next transform) (product transform) {
	for i := range 3 {
		for j := range 3 {
			for k := range 3 {
				product[i][j] += float64(next[i][k] * m[k][j])
			}
		}
	}
	return product
}

// inverse returns the inverse of m, by Gauss-Jordan elimination with partial pivoting.
func (m transform) inverse() *transform {
	inv := transform{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	// The last row of m is (0, 0, 1), so only the first column has a choice of pivots.
	if math.Abs(m[1][0]) > math.Abs(m[0][0]) {
		m[0], m[1] = m[1], m[0]
		inv[0], inv[1] = inv[1], inv[0]
	}
	for p := range 3 {
		reciprocal := 1 / m[p][p]
		for j := range 3 {
			m[p][j] = float64(m[p][j] * reciprocal)
			inv[p][j] = float64(inv[p][j] * reciprocal)
		}
		for i := range 3 {
			if i == p {
				continue
			}
			factor := m[i][p]
			for j := range 3 {
				m[i][j] -= float64(factor * m[p][j])
				inv[i][j] -= float64(factor * inv[p][j])
			}
		}
	}
	return &inv
}

// apply returns the point that m maps the pixel (x, y) to.
func (m *transform) apply(x, y int) Point {
	coordinate := func(row *[3]float64) float64 {
		return float64(row[0]*float64(x)) + float64(row[1]*float64(y)) + row[2]
	}
	return Point{X: coordinate(&m[0]), Y: coordinate(&m[1])}
}

// sincos returns the correctly rounded sine and cosine of x, as the C library almost always does. Package math may
// be off in the last bit, and differently on each processor.
func sincos(x float64) (sin, cos float64) {
	s, c := taylor(x)
	sin, _ = s.Float64()
	cos, _ = c.Float64()
	return sin, cos
}

// atan returns the correctly rounded arctangent of t, for the same reason as sincos.
func atan(t float64) float64 {
	// Refine math.Atan by one Newton step on t cos x - sin x = 0.
	x := math.Atan(t)
	sin, cos := taylor(x)
	difference := new(big.Float).Mul(cos, big.NewFloat(t))
	difference.Sub(difference, sin)
	residual, _ := difference.Float64()
	slope := math.Hypot(1, t) // the magnitude of the derivative at the root
	return x + residual/slope
}

// taylor returns the sine and cosine of an angle within ±π/2 to 30 digits.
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
