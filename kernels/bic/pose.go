package bic

import (
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/cellbench/cellbench/internal/images"
)

// A blob is a soft ellipse of light or shade, mirrored about the nose. Its lengths are in units of the distance
// between the eyes.
type blob struct {
	x, y          float64 // the centre, across and down from the origin, which is midway between the eyes
	width, height float64 // the semi-axes
	shade         float64 // added to the grey level, which runs from 0 to 255
}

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
	{x: 0.42, y: 0.9, width: 0.1, height: 0.3, shade: -20},   // crease beside the mouth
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

// A pose is one shot of a person. It holds a position (x, y) as the complex number x + iy, so that one multiplication
// turns and scales it: the blobs' position z is at the pixel origin + axis*z.
type pose struct {
	blobs  []blob
	origin complex128 // the position of the blobs' origin in the portrait, in pixels
	axis   complex128 // from one eye to the other, in pixels
	light  float64    // the change in the lighting's gain from one side of the face to the other
	random *rand.Rand // the shot's stream; cropped and draw advance it, so a pose is good for one picture
}

// A framing says how large a head is in a picture, and how far it may stray at random from being upright at
// usualOrigin.
type framing struct {
	eyeDistance float64 // the usual distance between the eyes, in pixels
	maxShift    float64 // in pixels, on each axis
	maxZoom     float64 // in pixels between the eyes
	maxTilt     float64 // in radians
}

// usualOrigin is how far the point between the eyes lies from a portrait's left and top, in pixels.
const usualOrigin = 60

var (
	portraitFraming = framing{eyeDistance: 40, maxShift: 5, maxZoom: 4, maxTilt: 0.15}
	croppedFraming  = framing{eyeDistance: 44, maxShift: 1, maxZoom: 0.5, maxTilt: 0.02}
)

// pose returns the pose of portrait i.
func (s Studio) pose(i int) pose {
	const (
		betweenPeople = 1    // the amount of variation that gives a person's face
		betweenShots  = 0.45 // the further amount that gives a shot's expression
		maxLight      = 0.25 // the largest magnitude of pose.light
	)
	// Each person uses an even-numbered random stream of the seed, and each shot an odd-numbered stream.
	stream := func(n int) *rand.Rand { return rand.New(rand.NewPCG(s.Seed, uint64(n))) }
	person, _ := s.personAndShot(i)
	personRandom := stream(2 * person)
	p := pose{random: stream(2*i + 1)}
	for _, b := range averageFace {
		atRest := b.vary(personRandom, betweenPeople)
		inShot := atRest.vary(p.random, betweenShots)
		p.blobs = append(p.blobs, inShot)
	}
	p = p.framed(portraitFraming)
	p.light = p.jitter(maxLight)
	return p
}

// cropped returns p with the head centred and upright, about as accurately as a face detector would crop it.
func (p pose) cropped() pose { return p.framed(croppedFraming) }

// framed returns p with a new origin and axis, chosen at random within the limits of f.
func (p pose) framed(f framing) pose {
	x := usualOrigin + p.jitter(f.maxShift)
	y := usualOrigin + p.jitter(f.maxShift)
	eyeDistance := f.eyeDistance + p.jitter(f.maxZoom)
	tilt := p.jitter(f.maxTilt)
	p.origin = complex(x, y)
	p.axis = cmplx.Rect(eyeDistance, tilt)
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
		maxGrain   = 6    // the amplitude of the noise, in grey levels
	)
	greys := make([]uint16, portraitSize.X*portraitSize.Y)
	inverse := 1 / p.axis
	for n := range greys {
		x, y := n%portraitSize.X, n/portraitSize.X
		pixel := complex(float64(x), float64(y))
		at := (pixel - p.origin) * inverse // in the blobs' coordinates
		grey := background
		for _, b := range p.blobs {
			grey += b.shadeAt(real(at), imag(at))
		}
		lighting := exposure + p.light*real(at)/faceWidth
		grain := p.jitter(maxGrain)
		grey = grey*lighting + grain
		clamped := min(max(grey, 0), math.MaxUint8)
		greys[n] = uint16(clamped)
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

// writePGM draws the portrait, and writes it as a binary PGM file.
func (p pose) writePGM(w io.Writer) error {
	channels := [][]uint16{p.draw()}
	portrait := images.FromChannels(portraitSize.X, portraitSize.Y, math.MaxUint8, channels)
	return images.EncodeNetpbm(w, portrait)
}
