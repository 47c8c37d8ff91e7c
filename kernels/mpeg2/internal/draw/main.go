// Draw writes the scene of package mpeg2's clip to its standard output, as a YUV4MPEG2 file. docs/kernels/mpeg2.md has
// the command that encodes it.
//
// A camera pans and tilts over hills under a cloudy sky, while striped balls spin across them. Nearer things move
// faster, and the picture has a little grain.
package main

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"math"
	"os"

	"github.com/cellbench/cellbench/kernels/mpeg2"
)

const width, height, frames = 704, 480, 13

var format = mpeg2.Format{
	Width:       width,
	Height:      height,
	Rate:        mpeg2.Ratio{Numerator: 30000, Denominator: 1001},
	Aspect:      mpeg2.Ratio{Numerator: 10, Denominator: 11},
	Interlacing: mpeg2.Progressive,
}

func main() {
	err := format.WriteFrames(os.Stdout, func(show func(*image.YCbCr) error) error {
		for t := range frames {
			if err := show(draw(t)); err != nil {
				return fmt.Errorf("frame %d: %w", t, err)
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}

// draw returns frame t of the clip.
func draw(t int) *image.YCbCr {
	const grain = 0.03
	frame := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	for y := range height {
		for x := range width {
			speckle := hash(x, y+t*height) - 0.5
			c := scene(float64(x), float64(y), float64(t)).lit(1 + grain*speckle)
			luma, cb, cr := color.RGBToYCbCr(level(c.r), level(c.g), level(c.b))
			frame.Y[frame.YOffset(x, y)] = luma
			// Four pixels share their chroma, and the last of them decides it.
			frame.Cb[frame.COffset(x, y)] = cb
			frame.Cr[frame.COffset(x, y)] = cr
		}
	}
	return frame
}

// A colour's components are from 0 to 1.
type colour struct{ r, g, b float64 }

// lit returns a colour multiplied by a brightness.
func (c colour) lit(by float64) colour { return colour{c.r * by, c.g * by, c.b * by} }

// towards returns the colour that is a share of the way from c to d.
func (c colour) towards(d colour, share float64) colour {
	return colour{between(c.r, d.r, share), between(c.g, d.g, share), between(c.b, d.b, share)}
}

func between(a, b, share float64) float64 { return a + (b-a)*share }
func clip(x float64) float64              { return min(max(x, 0), 1) }

// level converts a colour's component to the range of 8-bit video.
func level(x float64) uint8 {
	const black, white = 16, 235
	return uint8(black + (white-black)*clip(x))
}

// hills lists the ranges of hills, from the farthest to the nearest. Lengths are in samples, and speeds in samples per
// frame.
var hills = []struct {
	top, speed, detail float64 // detail is the size of the texture's largest features
	dark, light        colour
}{
	{top: 170, speed: 0.7, detail: 40, dark: colour{0.25, 0.3, 0.45}, light: colour{0.7, 0.7, 0.8}},
	{top: 260, speed: 1.9, detail: 24, dark: colour{0.05, 0.25, 0.1}, light: colour{0.5, 0.65, 0.3}},
	{top: 370, speed: 4.3, detail: 16, dark: colour{0.25, 0.15, 0.05}, light: colour{0.85, 0.75, 0.4}},
}

// balls lists the balls. Lengths and speeds have the same units as the hills', and spin is in radians per frame.
var balls = []struct {
	x, y, radius, speedX, speedY, spin float64
	paint                              colour
}{
	{x: 120, y: 330, radius: 55, speedX: 9.5, speedY: -3.2, spin: 0.08, paint: colour{0.9, 0.15, 0.1}},
	{x: 560, y: 140, radius: 38, speedX: -6.3, speedY: 4.6, spin: -0.13, paint: colour{0.95, 0.8, 0.1}},
	{x: 380, y: 400, radius: 26, speedX: 2.2, speedY: -11, spin: 0.2, paint: colour{0.1, 0.3, 0.9}},
}

// scene returns the colour at a point of frame t. It paints from the back to the front. Its constants are chosen only
// for their looks.
func scene(x, y, t float64) colour {
	white := colour{1, 1, 1}
	sky := colour{0.3, 0.5, 0.9}
	cloud := texture((x+0.3*t)/160, y/60)
	c := sky.towards(white, clip(3*cloud-1.2))
	for i, h := range hills {
		u, v := x+h.speed*t, y+h.speed*t/4
		ridge := h.top + 140*(texture(u/200, float64(10*i))-0.5)
		ground := h.dark.towards(h.light, texture(u/h.detail, v/h.detail))
		c = c.towards(ground, clip(v-ridge))
	}
	for _, b := range balls {
		u, v := x-b.x-b.speedX*t, y-b.y-b.speedY*t
		const stripes = 5
		phase := stripes*math.Atan2(v, u) + stripes*b.spin*t
		stripe := clip(0.5 + 3*math.Sin(phase))
		light := 0.8 - 0.2*(u+v)/b.radius // from the top left
		surface := b.paint.towards(white, stripe).lit(light)
		c = c.towards(surface, clip(b.radius-math.Hypot(u, v)))
	}
	return c
}

// texture returns smooth noise from 0 to 1, with detail at five scales: 1, 1/2, 1/4 and so on.
func texture(x, y float64) float64 {
	sum, weights := 0.0, 0.0
	const octaves, persistence = 5, 0.65
	for octave := range octaves {
		scale := math.Pow(2, float64(octave))
		weight := math.Pow(persistence, float64(octave))
		sum += weight * noise(x*scale, y*scale)
		weights += weight
	}
	return sum / weights
}

// noise interpolates between random numbers at the points with integer coordinates.
func noise(x, y float64) float64 {
	i, j := int(math.Floor(x)), int(math.Floor(y))
	across := func(j int) float64 { return between(hash(i, j), hash(i+1, j), x-float64(i)) }
	return between(across(j), across(j+1), y-float64(j))
}

// hash returns a random number from 0 to 1 that depends only on its arguments.
func hash(i, j int) float64 {
	// Each multiplication carries low bits upwards, and each shift brings high bits back down.
	const odd = 0x9e37_79b9_7f4a_7c15 // 2⁶⁴ divided by the golden ratio
	h := ((uint64(i) << 32) + uint64(j) + 1) * odd
	h = (h ^ (h >> 32)) * odd
	h = (h ^ (h >> 29)) * odd
	const precision = 53 // of a float64, in bits
	return float64(h>>(64-precision)) / (1 << precision)
}
