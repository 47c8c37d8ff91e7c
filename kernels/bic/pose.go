package bic

import (
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A blob is a soft ellipse of light or shade, mirrored about the nose. Its unit
// is the distance between the eyes, and its origin is midway between them.
type blob struct{ x, y, width, height, shade float64 }

var averageFace = []blob{
	{0, 0.35, 1.35, 1.9, 150},    // head
	{0, -1.25, 1.5, 0.75, -110},  // hair
	{0.5, -0.3, 0.36, 0.1, -80},  // brow
	{0.5, 0, 0.3, 0.15, -70},     // eye
	{0.62, 0.55, 0.4, 0.4, 25},   // cheek
	{0, 0.4, 0.16, 0.45, 30},     // nose
	{0.14, 0.72, 0.14, 0.1, -60}, // nostril
	{0, 1.1, 0.55, 0.13, -85},    // mouth
	{0.42, 0.9, 0.1, 0.3, -20},   // fold
	{0, 1.55, 0.45, 0.25, 20},    // chin
}

// vary changes each of a blob's measures by a random factor. An amount of 1 is how much people differ.
func (b blob) vary(rng *rand.Rand, amount float64) blob {
	const deviation = 0.16 // of a factor's logarithm
	scale := func() float64 { return math.Exp(deviation * amount * rng.NormFloat64()) }
	b.x *= math.Sqrt(scale())
	b.y *= math.Sqrt(scale())
	b.width *= scale()
	b.height *= scale()
	b.shade *= scale()
	return b
}

// A pose is one shot of a person.
type pose struct {
	blobs        []blob
	origin, axis complex128 // of the blobs' coordinates, in pixels
	light        float64    // its slope across the face
	random       *rand.Rand
}

// usualOrigin is how far the point between the eyes lies from a portrait's left and top, in pixels.
const usualOrigin = 60

// pose sets up portrait i.
func (s Studio) pose(i int) pose {
	const (
		expression  = 0.45 // how much shots differ, beside people
		eyeDistance = 40   // in pixels
	)
	// People have the even streams of the seed, and shots the odd ones.
	person := rand.New(rand.NewPCG(s.Seed, uint64(2*(i/s.Shots))))
	p := pose{random: rand.New(rand.NewPCG(s.Seed, uint64(2*i+1)))}
	for _, b := range averageFace {
		p.blobs = append(p.blobs, b.vary(person, 1).vary(p.random, expression))
	}
	p.origin = complex(usualOrigin+p.jitter(5), usualOrigin+p.jitter(5))
	p.axis = cmplx.Rect(eyeDistance+p.jitter(4), p.jitter(0.15))
	p.light = p.jitter(0.25)
	return p
}

// cropped frames the head, about as well as a face detector would.
func (p pose) cropped() pose {
	const eyeDistance = 44 // in pixels
	p.origin = complex(usualOrigin+p.jitter(1), usualOrigin+p.jitter(1))
	p.axis = cmplx.Rect(eyeDistance+p.jitter(0.5), p.jitter(0.02))
	return p
}

// jitter draws a number from -limit to limit.
func (p pose) jitter(limit float64) float64 { return limit * (2*p.random.Float64() - 1) }

// eyes returns their places to the nearest pixel.
func (p pose) eyes() Eyes {
	round := func(at complex128) Point { return Point{math.Round(real(at)), math.Round(imag(at))} }
	return Eyes{round(p.origin - p.axis/2), round(p.origin + p.axis/2)}
}

// draw returns the portrait's 8-bit greys, row by row.
func (p pose) draw() []uint16 {
	greys := make([]uint16, portraitSize.X*portraitSize.Y)
	inverse := 1 / p.axis
	for n := range greys {
		pixel := complex(float64(n%portraitSize.X), float64(n/portraitSize.X))
		at := (pixel - p.origin) * inverse
		grey := 50.0 // the background
		for _, b := range p.blobs {
			grey += b.shadeAt(real(at), imag(at))
		}
		lighting := 0.9 + 0.5*p.light*real(at)
		grain := p.jitter(6)
		greys[n] = uint16(min(max(grey*lighting+grain, 0), math.MaxUint8))
	}
	return greys
}

func (b blob) shadeAt(x, y float64) float64 {
	if math.Abs(y-b.y) >= b.height {
		return 0
	}
	dx := (math.Abs(x) - b.x) / b.width
	dy := (y - b.y) / b.height
	squared := dx*dx + dy*dy
	return b.shade * max(1-squared*squared, 0)
}

func (p pose) writePGM(w io.Writer) error {
	pgm := fmt.Appendf(nil, "P5\n%d %d\n255\n", portraitSize.X, portraitSize.Y)
	for _, grey := range p.draw() {
		pgm = append(pgm, byte(grey))
	}
	_, err := w.Write(pgm)
	return err
}
