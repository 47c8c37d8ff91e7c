package dwt

import (
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
)

const (
	// halo bounds the rows that a tile reads beyond its own, with room for rounding.
	halo = 8
	// endRows is the height of the stretches that are set aside at the top and the bottom.
	endRows = 4 * halo
	// wavesFrom is the least width and height at which waves beat a whole copy.
	wavesFrom = 384
)

// fitsWaves reports whether dst and src are one plane, large enough for runInWaves.
func fitsWaves[T Sample](dst, src *Plane[T]) bool {
	same := &dst.Pix[0] == &src.Pix[0] && dst.Stride == src.Stride
	return same && min(src.Rect.Dx(), src.Rect.Dy()) >= wavesFrom
}

// runInWaves does a level whose image and bands are the same memory.
//
// It goes in waves: runs of rows whose output overwrites only input that is no longer needed.
// In an image h rows high, row y has its coefficients in rows y/2 and (h+y)/2. So once the
// middle third and the two ends are copied aside, the rows from y to nearly 2y are a wave,
// and the same holds from the bottom. The rows that were copied go last. The inverse is
// all this backwards.
func (p *pass[T]) runInWaves() {
	height := p.image.Rect.Dy()
	third := height/3 - halo
	aside := [...]stretch{{lo: 0, hi: endRows}, {lo: third, hi: height - third}, {lo: height - endRows, hi: height}}
	const mostWaves = 2 * 64 // from both ends, each nearly twice the last; a constant keeps them off the heap
	waves := make([]stretch, 0, mostWaves)
	for lo := endRows; lo < third; {
		hi := min(2*(lo-halo), third)
		waves = append(waves, stretch{lo: lo, hi: hi}, stretch{lo: height - hi, hi: height - lo})
		lo = hi
	}
	whole := p.image
	if p.dir == forward {
		copies := p.roomFor(aside, halo)
		for _, c := range copies {
			p.copyRows(c.Plane, whole.from(c.rows.lo), c.rows.size())
		}
		for _, wave := range waves {
			p.runTiles(wave)
		}
		p.runAside(aside, copies)
		return
	}
	copies := p.roomFor(aside, 0)
	p.runAside(aside, copies)
	for _, wave := range slices.Backward(waves) {
		p.runTiles(wave)
	}
	for _, c := range copies {
		p.copyRows(whole.from(c.rows.lo), c.Plane, c.rows.size())
	}
}

// An extract stands in for the image, but its Pix holds only some of the rows.
type extract[T Sample] struct {
	Plane[T]
	rows stretch
}

// roomFor returns scratch space for each stretch of the image, and a margin of rows around it.
func (p *pass[T]) roomFor(stretches [3]stretch, margin int) (extracts [3]extract[T]) {
	width, height := p.image.Rect.Dx(), p.image.Rect.Dy()
	total := 0
	for i, s := range stretches {
		extracts[i].rows = stretch{lo: max(s.lo-margin, 0), hi: min(s.hi+margin, height)}
		total += extracts[i].rows.size()
	}
	room := p.input.take(total * width)
	for i, e := range extracts {
		extracts[i].Plane = Plane[T]{Pix: room, Stride: width, Rect: p.image.Rect}
		room = room[e.rows.size()*width:]
	}
	return extracts
}

// runAside does the work of each stretch, with its extract in place of the image.
func (p *pass[T]) runAside(stretches [3]stretch, extracts [3]extract[T]) {
	whole := p.image
	stream := p.stream
	p.stream = stream && p.dir == forward // what the inverse writes is soon read again
	for i, e := range extracts {
		p.image = e.Plane
		p.absent = e.rows.lo
		p.runTiles(stretches[i])
	}
	p.image = whole
	p.absent = 0
	p.stream = stream
}

// from returns a plane whose row 0 is the given row of p.
func (p Plane[T]) from(row int) Plane[T] {
	p.Pix = p.Pix[row*p.Stride:]
	return p
}

// copyOf copies src to the pass's own memory.
func (p *pass[T]) copyOf(src Plane[T]) Plane[T] {
	own := p.input.plane(src.Rect)
	p.copyRows(own, src, src.Rect.Dy())
	return own
}

// copyRows copies the first rows of a plane, on the pass's threads.
func (p *pass[T]) copyRows(dst, src Plane[T], rows int) {
	p.copying = rowCopy[T]{dst: dst, src: src}
	parallel.For(p.threads, rows, task(&p.copying), task.do)
	p.copying = rowCopy[T]{}
}

// A rowCopy is the task of copying a plane, whose parts are its rows.
type rowCopy[T Sample] struct{ dst, src Plane[T] }

func (c *rowCopy[T]) do(_, i int) { copy(c.dst.Row(i), c.src.Row(i)) }
