package dwt

import "slices"

// This file transforms a plane in place while copying only about a third of it.
//
// The difficulty is that the output overwrites input. In an image h rows high, row y has its coefficients in row
// y/2 if y is even, and in row (h+y)/2 if y is odd. The solution is to work in waves: intervals of rows whose output
// overwrites only rows that have already been read or copied.
//
// First the middle third and a few rows at each end are copied aside. If all the rows above y are done or copied,
// the rows from y to nearly 2y are a wave: half of its output lands above y, and half in the middle third. The same
// holds from the bottom. So the waves advance from both ends and nearly double each time, and the copied rows are
// transformed last. The inverse does all this in reverse order.

const (
	// halo is the most rows that a tile reads above or below the rows that it owns, including rounding to pairs.
	halo = 8
	// endRows is the number of rows that are copied aside at the top, and also at the bottom.
	endRows = 4 * halo
	// minWavesSide is the least width and height at which waves are faster than copying the whole plane.
	minWavesSide = 384
)

// fitsWaves reports whether dst and src are one plane, large enough for runInWaves.
func fitsWaves[T Sample](dst, src *Plane[T]) bool {
	same := &dst.Pix[0] == &src.Pix[0] && dst.Stride == src.Stride
	return same && min(src.Rect.Dx(), src.Rect.Dy()) >= minWavesSide
}

// runInWaves does a level whose image and bands are the same memory.
func (p *pass[T]) runInWaves() {
	height := p.image.Rect.Dy()
	// The waves stop a halo short of the middle third, so that their output misses the rows that other waves read.
	third := height/3 - halo
	aside := [...]interval{{lo: 0, hi: endRows}, {lo: third, hi: height - third}, {lo: height - endRows, hi: height}}
	// The waves from each end nearly double, so 64 are enough. A constant capacity keeps the slice off the heap.
	const mostWaves = 2 * 64
	waves := make([]interval, 0, mostWaves)
	for lo := endRows; lo < third; {
		hi := min(2*(lo-halo), third) // the wave's output then ends above row lo-halo, the first that it reads
		waves = append(waves, interval{lo: lo, hi: hi}, interval{lo: height - hi, hi: height - lo})
		lo = hi
	}
	whole := p.image
	if p.dir == forward {
		copies := p.newExtracts(aside, halo)
		for _, c := range copies {
			p.copyRows(c.Plane, whole.from(c.rows.lo), c.rows.size())
		}
		for _, wave := range waves {
			p.runTiles(wave)
		}
		p.runAside(aside, copies)
		return
	}
	copies := p.newExtracts(aside, 0)
	p.runAside(aside, copies)
	for _, wave := range slices.Backward(waves) {
		p.runTiles(wave)
	}
	for _, c := range copies {
		p.copyRows(whole.from(c.rows.lo), c.Plane, c.rows.size())
	}
}

// An extract is scratch space that replaces some rows of the image. Its Rect is the whole image's, but its Pix
// starts at row rows.lo and ends before row rows.hi.
type extract[T Sample] struct {
	Plane[T]
	rows interval
}

// newExtracts returns an extract for each interval, widened by margin rows on both sides as far as the image
// allows. It copies no samples.
func (p *pass[T]) newExtracts(intervals [3]interval, margin int) (extracts [3]extract[T]) {
	width, height := p.image.Rect.Dx(), p.image.Rect.Dy()
	total := 0
	for i, s := range intervals {
		extracts[i].rows = interval{lo: max(s.lo-margin, 0), hi: min(s.hi+margin, height)}
		total += extracts[i].rows.size()
	}
	room := p.input.take(total * width)
	for i, e := range extracts {
		extracts[i].Plane = Plane[T]{Pix: room, Stride: width, Rect: p.image.Rect}
		room = room[e.rows.size()*width:]
	}
	return extracts
}

// runAside transforms each interval of rows, with its extract in place of the image. The forward transform reads
// the extracts, and the inverse writes them.
func (p *pass[T]) runAside(intervals [3]interval, extracts [3]extract[T]) {
	whole := p.image
	stream := p.stream
	p.stream = stream && p.dir == forward // the inverse's extracts are soon copied, so they should stay cached
	for i, e := range extracts {
		p.image = e.Plane
		p.missingRows = e.rows.lo
		p.runTiles(intervals[i])
	}
	p.image = whole
	p.missingRows = 0
	p.stream = stream
}

// from returns a plane whose row 0 is the given row of p.
func (p Plane[T]) from(row int) Plane[T] {
	p.Pix = p.Pix[row*p.Stride:]
	return p
}
