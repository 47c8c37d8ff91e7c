package rng

import "math"

// A Method turns two uniform numbers into two normal ones.
type Method uint8

const (
	// Cartesian is Box and Muller's transform: a logarithm, a sine and a cosine.
	Cartesian Method = iota
	// Polar needs no sine. It takes a point in a square, and rejects the 21%
	// that miss the unit disc.
	Polar
	// LowDistortion rejects none: it takes the square to the disc by Shirley and
	// Chiu's concentric map, and goes on like Polar.
	LowDistortion
)

// Methods names each Method.
var Methods = []string{"cartesian", "polar", "low-distortion"}

func (m Method) String() string { return Methods[m] }

// Pair transforms two uniform words. Their lowest bits are taken as 1, which
// keeps logarithms finite.
func (m Method) Pair(u, v uint32) (x, y float64, accepted bool) {
	a, b := float64(int32(u|1))/(1<<31), float64(int32(v|1))/(1<<31)
	switch m {
	case Cartesian:
		radius := math.Sqrt(-2 * math.Log(float64(u|1)/(1<<32)))
		sin, cos := math.Sincos(math.Pi * b)
		return radius * cos, radius * sin, true
	case Polar:
		s := a*a + b*b
		if s >= 1 {
			return 0, 0, false
		}
		scale := math.Sqrt(-2 * math.Log(s) / s)
		return a * scale, b * scale, true
	}
	steep := math.Abs(b) > math.Abs(a)
	if steep {
		a, b = b, a
	}
	radius := math.Copysign(math.Sqrt(-2*math.Log(a*a)), a)
	sin, cos := math.Sincos(math.Pi / 4 * b / a)
	if steep {
		sin, cos = cos, sin
	}
	return radius * cos, radius * sin, true
}

// A Block is as many normal variates as are made at a time.
type Block [StateWords]float64

// Normals is a source of standard normal variates.
type Normals struct {
	method Method
	mt     *MT
	words  [StateWords]uint32
	used   int
}

// NewNormals returns the variates that a method makes of consecutive pairs of
// a generator's outputs.
func NewNormals(mt *MT, method Method) *Normals {
	return &Normals{method: method, mt: mt, used: StateWords}
}

// Fill stores the next variates in z.
func (n *Normals) Fill(z *Block) {
	for i := 0; i < len(z); n.used += 2 {
		if n.used == StateWords {
			n.mt.Fill(n.words[:])
			n.used = 0
		}
		if x, y, ok := n.method.Pair(n.words[n.used], n.words[n.used+1]); ok {
			z[i], z[i+1], i = x, y, i+2
		}
	}
}

// NormalCDF is the probability that a standard normal variate is below x.
func NormalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
