package dwt

import "slices"

// This file transforms a plane in place while copying only about a third of it.
//
// The difficulty is that the output overwrites input. In an image h rows high, row y has its coefficients near row
// y/2 if its coordinate is even, and near row (h+y)/2 if it is odd. The solution is to work in waves: intervals of
// rows whose output overwrites only rows that have already been read or copied.
//
// First the middle third and a few rows at each end are copied aside. If all the rows above y are done or copied,
// the rows from y to nearly 2y are a wave: half of its output lands above y, and half in the middle third. The same
// holds from the bottom. So the waves advance from both ends and nearly double each time, and the copied rows are
// transformed last. The inverse does all this in reverse order.

const (
	// halo is a bound on the rows that a tile reads above or below the rows that it owns. A tile reads a row for each
	// lifting step, and at most one more to complete a pair, so the bound has rows to spare.
	halo = 2 * maxSteps
	// endRows is the number of rows that are copied aside at the top, and also at the bottom. It must exceed
	// 2*halo, or the waves would not advance. More rows make the first waves taller, but take longer to copy.
	endRows = 4 * halo
	// minWavesSide is the least width and height at which waves are used; a smaller plane is copied whole. It is a
	// choice: waves copy fewer rows, but work in more and smaller pieces. It must be at least 3*(endRows+halo), or
	// the rows that are copied aside would overlap.
	minWavesSide = 384
	// asideParts is the number of intervals that are copied aside: the top, the middle and the bottom.
	asideParts = 3
	// mostWaves is enough for any image: 64 from each end, as their sizes nearly double.
	mostWaves = 2 * 64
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
	wavesEnd := height/3 - halo
	aside := [asideParts]interval{
		{lo: 0, hi: endRows},
		{lo: wavesEnd, hi: height - wavesEnd},
		{lo: height - endRows, hi: height},
	}
	waves := make([]interval, 0, mostWaves) // a constant capacity keeps the slice off the heap
	waves = appendWaves(waves, height, wavesEnd)
	if p.dir == forward {
		extracts := p.newExtracts(aside, halo)
		for _, e := range extracts {
			p.copyRows(e.Plane, p.image.fromRow(e.held.lo), e.held.size())
		}
		for _, wave := range waves {
			p.runTiles(wave)
		}
		p.runExtracts(extracts)
		return
	}
	extracts := p.newExtracts(aside, 0) // the inverse only writes them, so they need no margin
	p.runExtracts(extracts)
	for _, wave := range slices.Backward(waves) {
		p.runTiles(wave)
	}
	for _, e := range extracts {
		p.copyRows(p.image.fromRow(e.held.lo), e.Plane, e.held.size())
	}
}

// appendWaves appends the waves of an image of the given height, in the order of the forward transform. They cover
// the rows [endRows, end), counted from the top and also from the bottom.
func appendWaves(waves []interval, height, end int) []interval {
	for lo := endRows; lo < end; {
		hi := min(2*(lo-halo), end) // the even rows' output then ends above row lo-halo, the topmost that may be read
		upper := interval{lo: lo, hi: hi}
		lower := interval{lo: height - hi, hi: height - lo}
		waves = append(waves, upper, lower)
		lo = hi
	}
	return waves
}

// An extract is scratch space that replaces some rows of the image. Its Rect is the whole image's, but its Pix has
// only the rows of held.
type extract[T Sample] struct {
	Plane[T]
	own  interval // the rows to transform
	held interval // own, and the rows around it that the transform reads
}

// newExtracts returns an extract for each interval. Each also holds margin rows on both sides, as far as the image
// allows. It copies no samples.
func (p *pass[T]) newExtracts(intervals [asideParts]interval, margin int) (extracts [asideParts]extract[T]) {
	width, height := p.image.Rect.Dx(), p.image.Rect.Dy()
	totalRows := 0
	for i, own := range intervals {
		held := interval{lo: max(own.lo-margin, 0), hi: min(own.hi+margin, height)}
		extracts[i] = extract[T]{own: own, held: held}
		totalRows += held.size()
	}
	free := p.input.take(totalRows * width)
	for i, e := range extracts {
		n := e.held.size() * width
		extracts[i].Plane = Plane[T]{Pix: free[:n], Stride: width, Rect: p.image.Rect}
		free = free[n:]
	}
	return extracts
}

// runExtracts transforms each extract's own rows, with the extract in place of the image. The forward transform
// reads the extracts, and the inverse writes them.
func (p *pass[T]) runExtracts(extracts [asideParts]extract[T]) {
	saved := p.decomposition
	if p.dir == inverse {
		p.stream = false // the extracts are soon copied, so they should stay cached
	}
	for _, e := range extracts {
		p.image = e.Plane
		p.missingRows = e.held.lo
		p.runTiles(e.own)
	}
	p.decomposition = saved
}

// fromRow returns a plane whose row 0 is the given row of p. It keeps p's Rect, although Pix has fewer rows.
func (p Plane[T]) fromRow(row int) Plane[T] {
	p.Pix = p.Pix[row*p.Stride:]
	return p
}
