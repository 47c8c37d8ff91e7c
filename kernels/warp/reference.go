package warp

import (
	"image"
	"math"
)

// Reference is [Apply] in plain Go on one thread, in float64 throughout.
func Reference(dst, src Plane, m Matrix) error {
	j := job{dst: dst, src: src, m: m}
	if err := j.prepare(); err != nil {
		return err
	}
	if dst.empty() {
		return nil
	}
	j.fillPlain(image.Rect(0, 0, dst.Width, dst.Height))
	return nil
}

// fillPlain fills part of the output in float64, by projecting and sampling one pixel at a time.
func (j *job) fillPlain(part image.Rectangle) {
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row := j.dst.Row(y)
		for x := part.Min.X; x < part.Max.X; x++ {
			xh, yh, w := j.m.Project(float64(x), float64(y))
			row[x] = j.src.sample(xh/w, yh/w)
		}
	}
}

// sample interpolates between the four pixels around (x, y), and rounds.
func (p *Plane) sample(x, y float64) uint16 {
	// touches says whether any of the four is in the plane. It is false for the NaNs and infinities of a horizon.
	touches := x > -1 && x < float64(p.Width) && y > -1 && y < float64(p.Height)
	if !touches {
		return 0
	}
	left, top := math.Floor(x), math.Floor(y)
	col, row := int(left), int(top)
	fx, fy := x-left, y-top // the fractions of a pixel
	upper := (1-fx)*float64(p.At(col, row)) + fx*float64(p.At(col+1, row))
	lower := (1-fx)*float64(p.At(col, row+1)) + fx*float64(p.At(col+1, row+1))
	return uint16((1-fy)*upper + fy*lower + 0.5)
}
