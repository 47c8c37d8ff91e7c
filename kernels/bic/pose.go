package bic

import (
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A blob is a soft ellipse of light or shade, mirrored about the nose. Its centre (x, y) and its semi-axes, width and
// height, are in units of the distance between the eyes, and the origin is midway between the eyes. shade is added to
// the grey level, which runs from 0 to 255.
type blob struct{ x, y, width, height, shade float64 }

// averageFace is the face that each person's face is a random variation of.
var averageFace = []blob{
	{x: 0, y: 0.35, width: 1.35, height: 1.9, shade: 150},    // head
	{x: 0, y: -1.25, width: 1.5, height: 0.75, shade: -110},  // hair
	{x: 0.5, y: -0.3, width: 0.36, height: 0.1, shade: -80},  // brow
	{x: 0.5, y: 0, width: 0.3, height: 0.15, shade: -70},     // eye
	{x: 0.62, y: 0.55, width: 0.4, height: 0.4, shade: 25},   // cheek
	{x: 0, y: 0.4, width: 0.16, height: 0.45, shade: 30},     // nose
	{x: 0.14, y: 0.72, width: 0.14, height: 0.1, shade: -60}, // nostril
	{x: 0, y: 1.1, width: 0.55, height: 0.13, shade: -85},    // mouth
	{x: 0.42, y: 0.9, width: 0.1, height: 0.3, shade: -20},   // fold
	{x: 0, y: 1.55, width: 0.45, height: 0.25, shade: 20},    // chin
}

// vary returns b with each field multiplied by a random factor. amount scales the variation, and 1 is the variation
// between people.
func (b blob) vary(rng *rand.Rand, amount float64) blob {
	const deviation = 0.16 // the standard deviation of a factor's logarithm
	scale := func() float64 { return math.Exp(deviation * amount * rng.NormFloat64()) }
	b.x *= math.Sqrt(scale()) // a position varies half as much as a size
	b.y *= math.Sqrt(scale())
	b.width *= scale()
	b.height *= scale()
	b.shade *= scale()
	return b
}

// A pose is one shot of a person.
type pose struct {
	blobs  []blob
	origin complex128 // the position of the blobs' origin in the portrait, in pixels
	axis   complex128 // from one eye to the other, in pixels
	light  float64    // the change in the lighting's gain from one side of the face to the other
	random *rand.Rand // the shot's stream; cropped and draw advance it, so a pose is good for one picture
}

// usualOrigin is how far the point between the eyes lies from a portrait's left and top, in pixels.
const usualOrigin = 60

// pose returns the pose of portrait i.
func (s Studio) pose(i int) pose {
	const (
		expression  = 0.45 // the variation between shots, as a fraction of that between people
		eyeDistance = 40   // in pixels

		// These are the largest random changes in a shot.
		shift = 5    // in pixels, on each axis
		zoom  = 4    // in pixels between the eyes
		tilt  = 0.15 // in radians
		slope = 0.25 // in pose.light
	)
	// Each person uses an even-numbered random stream of the seed, and each shot an odd-numbered stream.
	stream := func(n int) *rand.Rand { return rand.New(rand.NewPCG(s.Seed, uint64(n))) }
	person := stream(2 * (i / s.Shots))
	p := pose{random: stream(2*i + 1)}
	for _, b := range averageFace {
		atRest := b.vary(person, 1)
		p.blobs = append(p.blobs, atRest.vary(p.random, expression))
	}
	p = p.placed(eyeDistance, shift, zoom, tilt)
	p.light = p.jitter(slope)
	return p
}

// cropped returns p with the head centred and upright, about as accurately as a face detector would crop it.
func (p pose) cropped() pose {
	const (
		eyeDistance = 44 // in pixels

		// These are the largest random errors in the cropping.
		shift = 1    // in pixels, on each axis
		zoom  = 0.5  // in pixels between the eyes
		tilt  = 0.02 // in radians
	)
	return p.placed(eyeDistance, shift, zoom, tilt)
}

// placed returns p with a new origin and axis. They differ at random from an upright head at usualOrigin, with its
// eyes eyeDistance apart, by at most shift, zoom and tilt.
func (p pose) placed(eyeDistance, shift, zoom, tilt float64) pose {
	p.origin = complex(usualOrigin+p.jitter(shift), usualOrigin+p.jitter(shift))
	p.axis = cmplx.Rect(eyeDistance+p.jitter(zoom), p.jitter(tilt))
	return p
}

// jitter returns a random number from -limit to limit.
func (p pose) jitter(limit float64) float64 { return limit * (2*p.random.Float64() - 1) }

// eyes returns the positions of the eyes, rounded to whole pixels.
func (p pose) eyes() Eyes {
	round := func(at complex128) Point { return Point{math.Round(real(at)), math.Round(imag(at))} }
	return Eyes{round(p.origin - p.axis/2), round(p.origin + p.axis/2)}
}

// draw returns the portrait's 8-bit greys, row by row.
func (p pose) draw() []uint16 {
	const (
		background = 50.0 // grey
		exposure   = 0.9  // the gain midway between the eyes
		faceWidth  = 2    // roughly, in the blobs' units
		mostGrain  = 6    // the amplitude of the noise, in grey levels
	)
	greys := make([]uint16, portraitSize.X*portraitSize.Y)
	inverse := 1 / p.axis
	for n := range greys {
		pixel := complex(float64(n%portraitSize.X), float64(n/portraitSize.X))
		at := (pixel - p.origin) * inverse // in the blobs' coordinates
		grey := background
		for _, b := range p.blobs {
			grey += b.shadeAt(real(at), imag(at))
		}
		lighting := exposure + p.light*real(at)/faceWidth
		grain := p.jitter(mostGrain)
		greys[n] = uint16(min(max(grey*lighting+grain, 0), math.MaxUint8))
	}
	return greys
}

// shadeAt returns what the blob adds to the grey at (x, y): b.shade at the blob's centre, falling to 0 at its edge.
func (b blob) shadeAt(x, y float64) float64 {
	if math.Abs(y-b.y) >= b.height {
		return 0
	}
	dx := (math.Abs(x) - b.x) / b.width
	dy := (y - b.y) / b.height
	squared := dx*dx + dy*dy // the squared distance from the centre, which is 1 at the edge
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
