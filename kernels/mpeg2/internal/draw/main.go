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

func draw(t int) *image.YCbCr {
	const grain = 0.03
	frame := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	for y := range height {
		for x := range width {
			c := scene(float64(x), float64(y), float64(t)).lit(1 + grain*(hash(x, y+t*height)-0.5))
			luma, cb, cr := color.RGBToYCbCr(level(c.r), level(c.g), level(c.b))
			frame.Y[frame.YOffset(x, y)] = luma
			frame.Cb[frame.COffset(x, y)] = cb
			frame.Cr[frame.COffset(x, y)] = cr
		}
	}
	return frame
}

// A colour's components are from 0 to 1.
type colour struct{ r, g, b float64 }

func (c colour) lit(by float64) colour { return colour{c.r * by, c.g * by, c.b * by} }

func (c colour) towards(d colour, share float64) colour {
	return colour{between(c.r, d.r, share), between(c.g, d.g, share), between(c.b, d.b, share)}
}

func between(a, b, share float64) float64 { return a + (b-a)*share }
func clip(x float64) float64              { return min(max(x, 0), 1) }
func level(x float64) uint8               { return uint8(16 + 219*clip(x)) }

// hills are from the farthest to the nearest. Lengths are in samples, and speeds in samples per frame.
var hills = []struct {
	top, speed, detail float64
	dark, light        colour
}{
	{170, 0.7, 40, colour{0.25, 0.3, 0.45}, colour{0.7, 0.7, 0.8}},
	{260, 1.9, 24, colour{0.05, 0.25, 0.1}, colour{0.5, 0.65, 0.3}},
	{370, 4.3, 16, colour{0.25, 0.15, 0.05}, colour{0.85, 0.75, 0.4}},
}

var balls = []struct {
	x, y, radius, speedX, speedY, spin float64
	paint                              colour
}{
	{120, 330, 55, 9.5, -3.2, 0.08, colour{0.9, 0.15, 0.1}},
	{560, 140, 38, -6.3, 4.6, -0.13, colour{0.95, 0.8, 0.1}},
	{380, 400, 26, 2.2, -11, 0.2, colour{0.1, 0.3, 0.9}},
}

// scene is the colour at a place in a frame.
func scene(x, y, t float64) colour {
	white := colour{1, 1, 1}
	c := colour{0.3, 0.5, 0.9}.towards(white, clip(3*texture((x+0.3*t)/160, y/60)-1.2))
	for i, h := range hills {
		u, v := x+h.speed*t, y+h.speed*t/4
		ridge := h.top + 140*(texture(u/200, float64(10*i))-0.5)
		ground := h.dark.towards(h.light, texture(u/h.detail, v/h.detail))
		c = c.towards(ground, clip(v-ridge))
	}
	for _, b := range balls {
		u, v := x-b.x-b.speedX*t, y-b.y-b.speedY*t
		stripe := clip(0.5 + 3*math.Sin(5*math.Atan2(v, u)+5*b.spin*t))
		surface := b.paint.towards(white, stripe).lit(0.8 - 0.2*(u+v)/b.radius)
		c = c.towards(surface, clip(b.radius-math.Hypot(u, v)))
	}
	return c
}

// texture is smooth noise from 0 to 1, with detail at five scales from 1 down.
func texture(x, y float64) float64 {
	sum, weights := 0.0, 0.0
	for octave := range 5 {
		scale, weight := math.Pow(2, float64(octave)), math.Pow(0.65, float64(octave))
		sum += weight * noise(x*scale, y*scale)
		weights += weight
	}
	return sum / weights
}

// noise interpolates between random numbers at whole places.
func noise(x, y float64) float64 {
	i, j := int(math.Floor(x)), int(math.Floor(y))
	across := func(j int) float64 { return between(hash(i, j), hash(i+1, j), x-float64(i)) }
	return between(across(j), across(j+1), y-float64(j))
}

// hash is a random number from 0 to 1 that depends only on its arguments.
func hash(i, j int) float64 {
	const odd = 0x9e37_79b9_7f4a_7c15
	h := (uint64(i)<<32 + uint64(j) + 1) * odd
	h = (h ^ h>>32) * odd
	h = (h ^ h>>29) * odd
	return float64(h>>11) / (1 << 53)
}
