package rng

import (
	"math"

	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/internal/simd"
	"github.com/cellbench/cellbench/kernels/internal/singles"
)

// A Method turns two uniform numbers into two normal ones.
type Method uint8

const (
	// Cartesian is the Box-Muller transform, which takes a logarithm, a sine and a cosine.
	Cartesian Method = iota
	// Polar is Marsaglia's polar method, which needs no sine. It takes a point in a square, and rejects the 21% of
	// points that miss the unit disc.
	Polar
	// LowDistortion rejects no points. It maps the square to the disc by Shirley and Chiu's concentric map, and
	// then continues like Polar.
	LowDistortion
)

// Methods names each Method.
var Methods = []string{"cartesian", "polar", "low-distortion"}

func (m Method) String() string { return Methods[m] }

// Accepted returns 1 if the polar method accepts two uniform words, and otherwise 0. The result is a number so that
// callers can avoid a branch, which would often be mispredicted.
func Accepted(u, v uint32) int {
	const one = 1 << 62 // in the units of x² + y²
	x, y := Coordinate(u), Coordinate(v)
	return boolean.OneIf(x*x+y*y < one)
}

// Coordinate maps a uniform word to a number between -1 and 1, scaled by 2³¹. It sets the lowest bit, so that the
// result is never zero, and reads the word as signed.
func Coordinate(word uint32) int64 { return int64(int32(word | 1)) }

// signed is Coordinate without the scaling.
func signed(word uint32) float64 { return float64(Coordinate(word)) / (1 << 31) }

// pair returns the two normal variates for two uniform words, which the method must accept. The words' lowest bits
// are taken as 1, which keeps the logarithms finite.
func (m Method) pair(u, v uint32) (x, y float64) {
	a, b := signed(u), signed(v)
	switch m {
	case Cartesian:
		uniform := float64(u|1) / (1 << 32)
		radius := math.Sqrt(-2 * math.Log(uniform))
		sin, cos := math.Sincos(math.Pi * b)
		return radius * cos, radius * sin
	case Polar:
		s := min(a*a+b*b, 1) // the point is inside the disc; the limit guards against rounding
		scale := math.Sqrt(-2 * math.Log(s) / s)
		return a * scale, b * scale
	}
	// The method is LowDistortion. In the disc, the point's signed distance from the centre is the coordinate of larger
	// magnitude, a. Its angle from that coordinate's axis is π/4 times the ratio of the two.
	steep := math.Abs(b) > math.Abs(a)
	if steep {
		a, b = b, a
	}
	radius := math.Copysign(math.Sqrt(-2*math.Log(a*a)), a)
	sin, cos := math.Sincos(math.Pi / 4 * b / a)
	if steep {
		sin, cos = cos, sin
	}
	return radius * cos, radius * sin
}

// A Block holds the normal variates that one call of [Normals.Fill] makes: one for each word of an [MT]'s state.
type Block [StateWords]float64

// Normals is a source of standard normal variates.
type Normals struct {
	method Method
	mt     *MT
	// queue holds the latest block of accepted words. With Polar, the words that were accepted beyond that block
	// follow it, up to the index end.
	queue *[2 * StateWords]uint32
	end   int
}

// NewNormals returns a source that applies method to consecutive pairs of mt's outputs.
func NewNormals(mt *MT, method Method) *Normals {
	// The queue is allocated separately so that it starts on a cache line.
	return &Normals{method: method, mt: mt, queue: new([2 * StateWords]uint32)}
}

// Fill stores the next variates in z.
func (n *Normals) Fill(z *Block) {
	words := n.next()
	for i := 0; i < len(z); i += 2 {
		z[i], z[i+1] = n.method.pair(words[i], words[i+1])
	}
}

// Fill32 is Fill in single precision, with vector code where the processor has
// AVX2. The two agree to about a millionth of r + 1/r, where r is the distance of a
// variate's pair from the origin. So the rare pairs very near the origin agree less well.
func (n *Normals) Fill32(z *[StateWords]float32) {
	switch {
	case !singles.Available():
		var exact Block
		n.Fill(&exact)
		for i, x := range &exact {
			z[i] = float32(x)
		}
	case n.method == Cartesian:
		singles.Cartesian(z, n.next())
	case n.method == Polar:
		singles.Polar(z, n.next())
	default:
		singles.LowDistortion(z, n.next())
	}
}

// next returns a block of words whose pairs the method accepts. The block is valid until the next call.
func (n *Normals) next() *[StateWords]uint32 {
	if n.method != Polar {
		n.mt.Fill(n.queue[:StateWords])
		return (*[StateWords]uint32)(n.queue[:])
	}
	// Start with the words that followed the last block. On the first call the queue is empty, so there are none.
	unspentEnd := max(n.end, StateWords)
	unspent := n.queue[StateWords:unspentEnd]
	end := copy(n.queue[:], unspent)
	for end < StateWords {
		fresh := (*[StateWords]uint32)(n.queue[end:])
		n.mt.Fill(fresh[:])
		end += keepAccepted(simd.Best, fresh)
	}
	n.end = end
	return (*[StateWords]uint32)(n.queue[:])
}

// keepAcceptedPortable moves the pairs that the polar method accepts to the front, and counts their words.
func keepAcceptedPortable(words *[StateWords]uint32) (kept int) {
	for i := 0; i < StateWords; i += 2 {
		u, v := words[i], words[i+1]
		words[kept], words[kept+1] = u, v // the next pair overwrites one that is rejected
		kept += 2 * Accepted(u, v)
	}
	return kept
}

// NormalCDF returns the probability that a standard normal variate is below x.
func NormalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
