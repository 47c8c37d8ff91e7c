package warpcell

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/warp"
)

// Verify compares every pixel with the result of [warp.Reference]. If Reference itself made the output, Verify
// compares it with [warp.Apply] instead. A large frame from Apply is also accepted if it passes the quicker
// bandsAgree.
func (p *problem) Verify() error {
	// The limit counts the pixels of all the channels. It is a choice: up to it, the stricter check of every pixel is
	// worth its time.
	const fewPixels = 256 * 256
	const noPositionError = 0 // none is allowed to the host's variants
	switch {
	case !p.OnHost():
		return p.compare("reference", p.design.positionError)
	case p.design.name == "reference":
		return p.compare("tuned", noPositionError)
	case len(p.out) > fewPixels && p.bandsAgree():
		return nil
	}
	return p.compare("reference", noPositionError)
}

// compare checks every pixel against the output of the given host variant. A source position may be off by
// positionError pixels along each axis.
func (p *problem) compare(other string, positionError float64) error {
	want := p.plane(make([]uint16, p.width*p.height), 0)
	for channel := range p.channels {
		source := p.plane(p.in, channel)
		if err := p.warpNatively(other, want, source); err != nil {
			return err
		}
		for i, got := range p.plane(p.out, channel).Pix {
			off := difference(got, want.Pix[i])
			if off <= leastTolerance {
				continue
			}
			x, y := i%p.width, i/p.width
			limit := tolerance(source, &p.matrix, x, y, positionError)
			if off > limit {
				return fmt.Errorf("channel %d has %d at column %d, row %d, more than %.1f from %d",
					channel, got, x, y, limit, want.Pix[i])
			}
		}
	}
	return nil
}

// difference returns how far apart the values of two pixels are.
func difference(a, b uint16) float64 { return float64(max(a, b) - min(a, b)) }

// leastTolerance is the error that any pixel may have. Truncating a result adds an error of up to 1, and rounding the
// exact value adds up to a half.
const leastTolerance = 1.5

// tolerance returns how far an output pixel may be from the exact value, if its source position may be off by
// positionError along each axis. The slope of the interpolated surface is at most the contrast among the pixels that
// such a position could sample.
func tolerance(source warp.Plane, m *warp.Matrix, column, row int, positionError float64) float64 {
	x, y, ok := position(source, m, column, row)
	if !ok {
		return leastTolerance
	}
	// A position samples the pixel at its floor, and the next one, along each axis.
	left, right := floor(x-positionError), floor(x+positionError)+1
	top, bottom := floor(y-positionError), floor(y+positionError)+1
	var darkest, brightest uint16 = math.MaxUint16, 0
	for i := top; i <= bottom; i++ {
		for j := left; j <= right; j++ {
			v := source.At(j, i)
			darkest, brightest = min(darkest, v), max(brightest, v)
		}
	}
	return toleranceAt(float64(brightest-darkest), positionError)
}

// toleranceAt is [tolerance], given the contrast.
func toleranceAt(contrast, positionError float64) float64 {
	const axes = 2
	return leastTolerance + axes*positionError*contrast
}

// SlidesTolerance is how far a 16-bit pixel from the slides' code may be from the exact value, at a step from black to
// white.
var SlidesTolerance = toleranceAt(math.MaxUint16, slidesError)

// position returns the source position of an output pixel. ok reports whether that is in the source or next to it.
func position(source warp.Plane, m *warp.Matrix, column, row int) (x, y float64, ok bool) {
	xh, yh, w := m.Project(float64(column), float64(row))
	x, y = xh/w, yh/w
	// A position more than one pixel outside samples as zero. The second pixel allows for an error in the position.
	near := func(v float64, size int) bool { return v > -2 && v < float64(size+1) }
	return x, y, near(x, source.Width) && near(y, source.Height)
}
