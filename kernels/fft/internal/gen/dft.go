package main

import (
	"math"
	"math/cmplx"
)

// A value is the complex number factor·(re + i·im) in each lane. The factor is a real or imaginary constant. It costs
// no instruction, because the next sum applies it in a fused multiply-add. A packed value has no im: re holds both
// parts, in neighbouring lanes.
type value struct {
	re, im *node
	factor complex128
}

// splitValue returns the value whose parts are in two vectors.
func splitValue(re, im *node) value { return value{re: re, im: im, factor: 1} }

// times returns k·v, which takes no operation.
func (v value) times(k complex128) value {
	v.factor *= k
	return v
}

// add returns a + b. The sum has factor 1 if either term has factor 1. Every output of a transform includes the first
// input, so every output has factor 1, and its re and im can be stored as they are.
func (g *graph) add(a, b value) value {
	// The sum keeps a's factor, so let a be the term with factor 1, or else the term with the larger factor.
	// The other factor becomes a constant in the instruction, as its ratio to a's.
	bIsLarger := cmplx.Abs(b.factor) > cmplx.Abs(a.factor)
	if a.factor != 1 && (b.factor == 1 || bIsLarger) {
		a, b = b, a
	}
	ratio := b.factor / a.factor
	x, y := real(ratio), imag(ratio) // one of them is 0
	// The sum is a + x·b or a + iy·b, where iy·b has the parts -y·b.im and y·b.re.
	packed := a.im == nil
	sum := value{factor: a.factor}
	switch {
	case packed && y == 0:
		sum.re = g.addScaled(a.re, x, b.re)
	case packed && y < 0: // subtract, so that y and -y share a constant
		sum.re = g.do(opMulSub, g.swap(b.re), g.constant(y, -y), a.re)
	case packed:
		sum.re = g.do(opMulAdd, g.swap(b.re), g.constant(-y, y), a.re)
	case y == 0:
		sum.re = g.addScaled(a.re, x, b.re)
		sum.im = g.addScaled(a.im, x, b.im)
	default:
		sum.re = g.addScaled(a.re, -y, b.im)
		sum.im = g.addScaled(a.im, y, b.re)
	}
	return sum
}

// butterfly returns a + b and a - b. It orders their operations so as to free registers soonest.
func (g *graph) butterfly(a, b value) (sum, difference value) {
	first := len(g.nodes)
	sum = g.add(a, b)
	difference = g.add(a, b.times(-1))
	if a.im != nil {
		// The four new nodes are sum.re, sum.im, difference.re and difference.im. Put both real parts first.
		added := g.nodes[first:]
		added[1], added[2] = added[2], added[1]
	}
	return sum, difference
}

// multiply returns v·w. Neither v nor w may be packed.
func (g *graph) multiply(v, w value) value {
	re := g.do(opMul, v.re, w.re)
	im := g.do(opMul, v.re, w.im)
	re = g.do(opMulSub, v.im, w.im, re)
	im = g.do(opMulAdd, v.im, w.re, im)
	return value{re: re, im: im, factor: v.factor * w.factor}
}

// root returns the parts of exp(-2πik/n). It rounds them to 40 bits, well between float32's 24 and float64's 53,
// which keeps the last bits of the host's sine out of the generated files.
func root(k, n int) (cos, sin float64) {
	const one = 1 << 40 // in fixed point
	round := func(x float64) float64 {
		fixed := int64(math.Round(x * one)) // an integer has no negative zero
		return float64(fixed) / one
	}
	angle := -2 * math.Pi * float64(k%n) / float64(n)
	sin, cos = math.Sincos(angle)
	return round(cos), round(sin)
}

// quarterTurns are the powers of -i.
var quarterTurns = [4]complex128{1, -1i, -1, 1i}

// rotate returns v·exp(-2πik/n).
func (g *graph) rotate(v value, k, n int) value {
	if (4*k)%n == 0 { // a whole number of quarter turns needs no operation
		quarters := 4 * k / n
		return v.times(quarterTurns[quarters%4])
	}
	cos, sin := root(k, n)
	cosTerm := v.times(complex(cos, 0))
	sinTerm := v.times(complex(0, sin))
	return g.add(cosTerm, sinTerm)
}

// dft adds a forward transform of n points to the graph, where n has no prime factor but 2, 3 and 5. To keep few values
// live, it calls the function in for each input as late as it can, and only once, and calls the function out for each
// output as early as it can.
func (g *graph) dft(n int, in func(j int) value, out func(k int, v value)) {
	switch n {
	case 1:
		out(0, in(0))
	case 2:
		sum, difference := g.butterfly(in(0), in(1))
		out(0, sum)
		out(1, difference)
	case 3, 5:
		g.oddDFT(n, in, out)
	default:
		g.compositeDFT(n, in, out)
	}
}

// oddDFT is dft for an odd prime n. It saves work by pairing input j with input n-j, whose roots of unity are
// conjugates, and by pairing the outputs likewise.
func (g *graph) oddDFT(n int, in func(j int) value, out func(k int, v value)) {
	sums := make([]value, n/2+1)        // of inputs j and n-j, at index j; index 0 is unused
	differences := make([]value, n/2+1) // likewise
	for j := 1; j <= n/2; j++ {
		sums[j], differences[j] = g.butterfly(in(j), in(n-j))
	}
	first := in(0)
	total := first
	for _, sum := range sums[1:] {
		total = g.add(total, sum)
	}
	out(0, total)
	for k := 1; k <= n/2; k++ {
		cosSum := first
		var sinSum value
		for j := 1; j <= n/2; j++ {
			cos, sin := root(j*k, n)
			cosTerm := sums[j].times(complex(cos, 0))
			cosSum = g.add(cosSum, cosTerm)
			sinTerm := differences[j].times(complex(0, sin))
			if j == 1 {
				sinSum = sinTerm
			} else {
				sinSum = g.add(sinSum, sinTerm)
			}
		}
		sum, difference := g.butterfly(cosSum, sinSum)
		out(k, sum)
		out(n-k, difference)
	}
}

// compositeDFT is dft for n = p·q. It does p transforms of q points, and then q transforms of p points. If p and q
// are coprime it uses Good and Thomas's indexing. Otherwise it uses Cooley and Tukey's, which needs twiddles between
// the two steps.
func (g *graph) compositeDFT(n int, in func(j int) value, out func(k int, v value)) {
	p := outerRadix(n)
	q := n / p
	coprime := gcd(p, q) == 1

	inner := make([]value, n) // output k of the jth inner transform is at j·q+k
	for j := range p {
		start := j
		if coprime {
			start = j * q
		}
		innerIn := func(i int) value { return in((start + i*p) % n) }
		innerOut := func(k int, v value) { inner[j*q+k] = v }
		g.dft(q, innerIn, innerOut)
	}
	for k := range q {
		outerIn := func(j int) value {
			if coprime {
				return inner[j*q+k]
			}
			return g.rotate(inner[j*q+k], j*k, n)
		}
		outerOut := func(i int, v value) {
			index := k + i*q
			if coprime {
				// Good and Thomas's index has the remainders k modulo q and i modulo p. Steps of q keep the first
				// remainder, and go on until the second is right.
				for index%p != i {
					index = (index + q) % n
				}
			}
			out(index, v)
		}
		g.dft(p, outerIn, outerOut)
	}
}

// outerRadix returns compositeDFT's p. It is 4 for a multiple of 4 above 8, since that takes fewer instructions than
// two steps of 2. Otherwise it is the least prime factor of n. For n = 8, either p costs about the same.
func outerRadix(n int) int {
	if n%4 == 0 && n > 8 {
		return 4
	}
	p := 2
	for n%p != 0 {
		p++
	}
	return p
}

// gcd returns the greatest common divisor of a and b.
func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
