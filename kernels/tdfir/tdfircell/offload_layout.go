package tdfircell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

const (
	word        = kit.Word                     // bytes
	sampleBytes = 2 * word                     // bytes in a complex number
	perLine     = cellmodel.Line / sampleBytes // interleaved samples in a line
	lanes       = kit.Lanes                    // split samples in a register
)

// A format is the number of planes that hold an array of complex numbers.
type format int

const (
	interleaved format = 1 // each real part is next to its imaginary part, as in HPEC's files
	split       format = 2 // one plane of real parts, and one of imaginary parts
)

// bytes returns the size that n samples have in each plane.
func (f format) bytes(n int) int { return n * sampleBytes / int(f) }

// The indices of a format's planes.
const (
	bothParts = 0 // interleaved
	realPart  = 0 // split
	imagPart  = 1
)

// A buffer is the address in the local store of each plane of an array. Interleaved data use only the first.
type buffer [2]cellmodel.LS

// planes are the buffers for an array: a ring for each plane, with the same tags.
type planes []kit.Ring

// newPlanes allocates count buffers, each for the given number of samples.
func (f format) newPlanes(spe *cellmodel.SPE, count, samples int, firstTag cellmodel.Tag) planes {
	p := make(planes, f)
	for i := range p {
		p[i] = kit.NewRing(spe, kit.Buffers{Count: count, Bytes: f.bytes(samples), FirstTag: firstTag})
	}
	return p
}

// at returns the buffer for a step, with offset bytes added to each plane's address.
func (p planes) at(step, offset int) (b buffer) {
	for i, ring := range p {
		b[i] = ring.At(step).LS + offset
	}
	return b
}

// wait waits for the DMA of every plane of a step's buffer. The planes share a tag, so one wait covers them all.
func (p planes) wait(step int) { p[0].At(step).Wait() }

// The zeros around each plane of a padded buffer, in bytes. A pass reads up to maxUnroll samples beyond either end of
// the signal, and its last trip may overrun by up to tripOutputs more. Both counts are 16 samples, which fill one line
// (128 bytes) if they are interleaved, and half a line if they are split.
const (
	zerosBefore = cellmodel.Line
	zerosAfter  = 2 * cellmodel.Line
)

// newPadded is like newPlanes, but puts zeros on both sides of the samples, where a filter overhangs the signal's
// ends. The samples start at the offset zerosBefore.
func (f format) newPadded(spe *cellmodel.SPE, count, samples int, firstTag cellmodel.Tag) planes {
	zeros := (zerosBefore + zerosAfter) / f.bytes(1)
	p := f.newPlanes(spe, count, samples+zeros, firstTag)
	for _, ring := range p {
		for step := range count {
			start := ring.At(step).LS
			cellmodel.Store(spe, start, make([]uint8, zerosBefore))
			cellmodel.Store(spe, start+zerosBefore+f.bytes(samples), make([]uint8, zerosAfter))
		}
	}
	return p
}

// rows are the rows of a matrix in main memory. Each row starts on a line, and may have zeros around it for the
// blocks that reach past its ends.
type rows struct {
	format
	starts []cellmodel.EA // where each plane's first row starts
	count  int            // rows
	pitch  int            // samples from one row to the next
}

// newRows allocates count rows of length samples, with at least zeros samples of padding before and after each row.
// Neighbouring rows share the padding between them.
func newRows(chip *cellmodel.Chip, f format, count, length, zeros int) rows {
	lineSamples := cellmodel.Line / f.bytes(1)
	zeros = cellmodel.RoundUp(zeros, lineSamples)
	pitch := cellmodel.RoundUp(length, lineSamples) + zeros
	planeBytes := f.bytes(zeros + count*pitch)
	r := rows{format: f, count: count, pitch: pitch}
	for range f { // each plane
		plane := chip.Alloc(planeBytes)
		r.starts = append(r.starts, plane.Add(f.bytes(zeros)))
	}
	return r
}

// at returns the address of a row's ith sample, in one plane.
func (r rows) at(plane, row, i int) cellmodel.EA {
	return r.starts[plane].Add(r.bytes(row*r.pitch + i))
}

// place cuts the matrix into an equal part for each SPE. Under local placement, each part lies in the memory of its
// SPE's chip.
func (r rows) place(chip *cellmodel.Chip, spes int) {
	samples := r.count * r.pitch
	for spe := range spes {
		first, end := parallel.Split(samples, 1, spes, spe)
		for _, start := range r.starts {
			part := start.Add(r.bytes(first))
			chip.Place(part, r.bytes(end-first), spe)
		}
	}
}

// rect returns the memory that holds the given number of samples at the start of every row of a plane.
func (r rows) rect(plane, samples int) kit.Rect {
	return kit.Rect{At: r.starts[plane], RowBytes: r.bytes(samples), Rows: r.count, Pitch: r.bytes(r.pitch)}
}

// put copies a matrix from the host.
func (r rows) put(chip *cellmodel.Chip, m tdfir.Matrix) {
	if r.format == interleaved {
		kit.CopyIn(chip, r.rect(bothParts, m.Cols), m.Data)
		return
	}
	re, im := kit.SplitComplex(m.Data)
	kit.CopyIn(chip, r.rect(realPart, m.Cols), re)
	kit.CopyIn(chip, r.rect(imagPart, m.Cols), im)
}

// get copies a matrix to the host.
func (r rows) get(chip *cellmodel.Chip, m tdfir.Matrix) {
	if r.format == interleaved {
		kit.CopyOut(chip, r.rect(bothParts, m.Cols), m.Data)
		return
	}
	re, im := make([]float32, len(m.Data)), make([]float32, len(m.Data))
	kit.CopyOut(chip, r.rect(realPart, m.Cols), re)
	kit.CopyOut(chip, r.rect(imagPart, m.Cols), im)
	kit.JoinComplex(m.Data, re, im)
}
