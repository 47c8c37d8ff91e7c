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
	// The limit is a choice: up to a frame of 256 x 256, the stricter check of every pixel is worth its time.
	const fewPixels = 256 * 256
	switch {
	case !p.OnHost():
		return p.compare("reference", p.design.positionError)
	case p.design.name == "reference":
		return p.compare("tuned", 0)
	case len(p.out) > fewPixels && p.bandsAgree():
		return nil
	}
	return p.compare("reference", 0)
}

// compare checks every pixel against the output of the host variant other. A source position may be off by distance
// pixels along each axis.
func (p *problem) compare(other string, distance float64) error {
	want := p.plane(make([]uint16, p.width*p.height), 0)
	for channel := range p.channels {
		source := p.plane(p.in, channel)
		if err := p.onHost(other, want, source); err != nil {
			return err
		}
		for i, got := range p.plane(p.out, channel).Pix {
			off := difference(got, want.Pix[i])
			if off <= leastTolerance {
				continue
			}
			x, y := i%p.width, i/p.width
			limit := tolerance(source, &p.matrix, x, y, distance)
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
// distance along each axis. The slope of the interpolated surface is at most the contrast among the pixels within
// that distance.
func tolerance(source warp.Plane, m *warp.Matrix, column, row int, distance float64) float64 {
	x, y, ok := position(source, m, column, row)
	if !ok {
		return leastTolerance
	}
	var darkest, brightest uint16 = math.MaxUint16, 0
	for i := floor(y - distance); i <= floor(y+distance)+1; i++ {
		for j := floor(x - distance); j <= floor(x+distance)+1; j++ {
			v := source.At(j, i)
			darkest, brightest = min(darkest, v), max(brightest, v)
		}
	}
	contrast := float64(brightest - darkest)
	const axes = 2
	return leastTolerance + axes*distance*contrast
}

// position returns the source position of an output pixel. ok reports whether that is in the source or next to it.
func position(source warp.Plane, m *warp.Matrix, column, row int) (x, y float64, ok bool) {
	xh, yh, w := m.Project(float64(column), float64(row))
	x, y = xh/w, yh/w
	// A position more than one pixel outside samples as zero. The second pixel allows for an error in the position.
	near := func(v float64, size int) bool { return v > -2 && v < float64(size+1) }
	return x, y, near(x, source.Width) && near(y, source.Height)
}
