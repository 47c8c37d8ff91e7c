package bic

import "math"

// This file rounds exactly as CSU's program does, step by step, so that the normalised faces agree with CSU's. The
// last bit of a pixel matters: CSU's histogram equalisation jumps at the brightest value, which many pixels share in
// an overexposed portrait. The explicit conversions to float64 stop the compiler from fusing multiplications with
// additions.

// A transform is an affine map of the plane in homogeneous coordinates. Its last row is (0, 0, 1).
type transform [3][3]float64

func translation(x, y float64) transform { return transform{{1, 0, x}, {0, 1, y}, {0, 0, 1}} }

func scaling(factor float64) transform { return transform{{factor, 0, 0}, {0, factor, 0}, {0, 0, 1}} }

// rotation turns about the origin, from the x axis towards the y axis, by an angle within ±π/2.
func rotation(angle float64) transform {
	sin, cos := sincos(angle)
	return transform{{cos, -sin, 0}, {sin, cos, 0}, {0, 0, 1}}
}

// alignment returns the transform that takes a pixel of the normalised face to its place in the portrait. The eyes
// are those of the portrait, and must differ in X.
func alignment(eyes Eyes) *transform {
	dx := eyes[1].X - eyes[0].X
	dy := eyes[1].Y - eyes[0].Y
	midX := (eyes[0].X + eyes[1].X) / 2
	midY := (eyes[0].Y + eyes[1].Y) / 2
	eyeDistance := math.Sqrt(float64(dx*dx) + float64(dy*dy))
	tilt := atan(dy / dx)

	const faceEyeDistance = rightEyeX - leftEyeX
	const faceMidX = (leftEyeX + rightEyeX) / 2
	toFace := translation(-midX, -midY).
		then(scaling(faceEyeDistance / eyeDistance)).
		then(rotation(-tilt)).
		then(translation(faceMidX, eyeY))
	return toFace.inverse()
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
