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
	"os"

	"github.com/cellbench/cellbench/kernels/mpeg2"
)

const (
	width, height = 704, 480 // in luma samples
	frames        = 13
)

var format = mpeg2.Format{
	Width:       width,
	Height:      height,
	Rate:        mpeg2.Ratio{Numerator: 30000, Denominator: 1001}, // NTSC's frames per second
	Aspect:      mpeg2.Ratio{Numerator: 10, Denominator: 11},      // the shape of a pixel, for a 4:3 picture
	Interlacing: mpeg2.Progressive,
}

func main() {
	err := format.WriteFrames(os.Stdout, func(show func(*image.YCbCr) error) error {
		for t := range frames {
			frame := draw(t)
			if err := show(frame); err != nil {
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
	const grain = 0.03 // the range of the random changes in brightness
	frame := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	for y := range height {
		for x := range width {
			clipRow := t*height + y           // counts on through the frames, so that each has its own grain
			speckle := hash(x, clipRow) - 0.5 // from -0.5 to 0.5
			brightness := 1 + grain*speckle
			clean := scene(float64(x), float64(y), float64(t))
			c := clean.lit(brightness)
			luma, cb, cr := color.RGBToYCbCr(level(c.r), level(c.g), level(c.b))
			frame.Y[frame.YOffset(x, y)] = luma
			// Four pixels share their chroma, and the last of them decides it.
			frame.Cb[frame.COffset(x, y)] = cb
			frame.Cr[frame.COffset(x, y)] = cr
		}
	}
	return frame
}
