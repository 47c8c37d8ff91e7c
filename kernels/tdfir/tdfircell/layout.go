package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

const (
	float   = 4                       // bytes
	sample  = 2 * float               // bytes of a complex number
	perLine = cellmodel.Line / sample // samples
)

// A format is the number of planes that hold an array of complex numbers.
type format int

const (
	interleaved format = 1 // as in HPEC's files
	split       format = 2 // the real parts, and the imaginary ones
)

// bytes is the size of n samples in each plane.
func (f format) bytes(n int) int { return n * sample / int(f) }

// A buffer is the address in the local store of each plane of an array.
type buffer []int

func (f format) alloc(spe *cellmodel.SPE, samples int) buffer {
	planes := make(buffer, f)
	for i := range planes {
		planes[i] = spe.Alloc(f.bytes(samples))
	}
	return planes
}

// The zeros around each plane of a padded buffer, in bytes.
const (
	zerosBefore = cellmodel.Line
	zerosAfter  = 2 * cellmodel.Line
)

// allocPadded allocates a buffer with zeros on both sides, for the tapered ends
// of a convolution.
func (f format) allocPadded(spe *cellmodel.SPE, samples int) buffer {
	planes := make(buffer, f)
	for i := range planes {
		at := spe.Alloc(zerosBefore+f.bytes(samples)+zerosAfter) + zerosBefore
		cellmodel.Store(spe, at-zerosBefore, make([]uint8, zerosBefore))
		cellmodel.Store(spe, at+f.bytes(samples), make([]uint8, zerosAfter))
		planes[i] = at
	}
	return planes
}

// rows are the rows of a matrix in main memory. Each starts a line, with zeros
// around it for the blocks that reach past its ends.
type rows struct {
	format
	planes []cellmodel.EA // where each plane's first row starts
	count  int
	pitch  int // samples from one row to the next
}

func newRows(chip *cellmodel.Chip, f format, count, length, zeros int) rows {
	line := cellmodel.Line / f.bytes(1) // samples
	zeros = cellmodel.RoundUp(zeros, line)
	r := rows{format: f, count: count, pitch: cellmodel.RoundUp(length, line) + zeros}
	for range f {
		plane := chip.Alloc(f.bytes(zeros + count*r.pitch))
		r.planes = append(r.planes, plane.Add(f.bytes(zeros)))
	}
	return r
}

func (r rows) at(plane, row, i int) cellmodel.EA {
	return r.planes[plane].Add(r.bytes(row*r.pitch + i))
}

// place cuts the matrix into equal parts, and puts each on the chip of one SPE.
func (r rows) place(chip *cellmodel.Chip, spes int) {
	for spe := range spes {
		for plane := range r.planes {
			first, end := r.at(plane, 0, spe*r.count*r.pitch/spes), r.at(plane, r.count, 0)
			chip.Place(first, int(end-first), spe)
		}
	}
}

// fetch starts to get n samples of a row, from sample i on.
func (r rows) fetch(spe *cellmodel.SPE, into buffer, row, i, n int, tag cellmodel.Tag) {
	for plane, ls := range into {
		spe.GetAll(ls, r.at(plane, row, i), r.bytes(n), tag)
	}
}

// send is the inverse of fetch, but skips the buffer's first samples.
func (r rows) send(spe *cellmodel.SPE, from buffer, skip, row, i, n int, tag cellmodel.Tag) {
	for plane, ls := range from {
		spe.PutAll(ls+r.bytes(skip), r.at(plane, row, i), r.bytes(n), tag)
	}
}

// put copies a matrix from the host.
func (r rows) put(chip *cellmodel.Chip, m tdfir.Matrix) {
	if r.format == interleaved {
		for row := range m.Rows {
			cellmodel.Put(chip, r.at(0, row, 0), m.Row(row))
		}
		return
	}
	re, im := make([]float32, m.Cols), make([]float32, m.Cols)
	for row := range m.Rows {
		for i, v := range m.Row(row) {
			re[i], im[i] = real(v), imag(v)
		}
		cellmodel.Put(chip, r.at(0, row, 0), re)
		cellmodel.Put(chip, r.at(1, row, 0), im)
	}
}

// get is the inverse of put.
func (r rows) get(chip *cellmodel.Chip, m tdfir.Matrix) {
	if r.format == interleaved {
		for row := range m.Rows {
			cellmodel.Get(chip, r.at(0, row, 0), m.Row(row))
		}
		return
	}
	re, im := make([]float32, m.Cols), make([]float32, m.Cols)
	for row := range m.Rows {
		cellmodel.Get(chip, r.at(0, row, 0), re)
		cellmodel.Get(chip, r.at(1, row, 0), im)
		for i := range re {
			m.Row(row)[i] = complex(re[i], im[i])
		}
	}
}
