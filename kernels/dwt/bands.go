package dwt

import "image"

// Resolution returns the part of the reference grid that the low band of r
// covers after the given number of decompositions. It may be empty.
func Resolution(r image.Rectangle, levels int) image.Rectangle {
	return halveTimes(r, Depth(r, levels))
}

// Depth returns how many decompositions of r have any work to do, up to the given number of levels. A decomposition has
// none once the low band is empty, or is a single sample at the origin.
func Depth(r image.Rectangle, levels int) int {
	n := 0
	for n < levels && !r.Empty() && r != halve(r) {
		r = halve(r)
		n++
	}
	return n
}

// halve maps the even coordinates of r to the next coarser grid.
func halve(r image.Rectangle) image.Rectangle {
	return image.Rectangle{
		Min: image.Point{X: halfUp(r.Min.X), Y: halfUp(r.Min.Y)},
		Max: image.Point{X: halfUp(r.Max.X), Y: halfUp(r.Max.Y)},
	}
}

// halveTimes halves r n times.
func halveTimes(r image.Rectangle, n int) image.Rectangle {
	for range n {
		r = halve(r)
	}
	return r
}

// halfUp is x/2 rounded up, for negative x too.
func halfUp(x int) int { return (x + 1) >> 1 }

// lowCount returns the length of the low band of a line of n samples, whose first coordinate has the given parity.
func lowCount(n, parity int) int { return halfUp(n - parity) }

// Mirror reflects the coordinate x about lo and hi-1 until it lies in [lo, hi), which is how the transforms extend a
// row or a column beyond its ends. If it must reflect, that range needs at least two values.
func Mirror(x, lo, hi int) int {
	for x < lo || x >= hi {
		x = max(x, 2*lo-x)     // reflects x if it is below lo
		x = min(x, 2*(hi-1)-x) // reflects x if it is above hi-1
	}
	return x
}

// An Orientation names a sub-band by its horizontal filter, then its vertical one.
type Orientation int

// The orientations, with their places in the Mallat layout.
const (
	LL Orientation = iota // top left
	HL                    // top right
	LH                    // bottom left
	HH                    // bottom right
)

var orientationNames = [...]string{LL: "LL", HL: "HL", LH: "LH", HH: "HH"}

func (o Orientation) String() string { return orientationNames[o] }

// A Band is one sub-band of a transformed plane.
type Band struct {
	Level       int // decompositions that led to it; 1 is the finest
	Orientation Orientation
	Rect        image.Rectangle // columns and rows from the plane's top left; may be empty
}

// Bands lists the sub-bands that tile a plane covering r: HL, LH and HH of each level from the finest, and then the
// one LL. It lists only the first [Depth] levels, which may be fewer than levels.
func Bands(r image.Rectangle, levels int) []Band {
	var bands []Band
	depth := Depth(r, levels)
	for level := 1; level <= depth; level++ {
		all, low := r.Size(), halve(r).Size()
		bands = append(bands,
			Band{Level: level, Orientation: HL, Rect: image.Rect(low.X, 0, all.X, low.Y)},
			Band{Level: level, Orientation: LH, Rect: image.Rect(0, low.Y, low.X, all.Y)},
			Band{Level: level, Orientation: HH, Rect: image.Rectangle{Min: low, Max: all}})
		r = halve(r)
	}
	return append(bands, Band{Level: depth, Orientation: LL, Rect: image.Rectangle{Max: r.Size()}})
}
