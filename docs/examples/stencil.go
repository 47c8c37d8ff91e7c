//go:build ignore

// Stencil blurs a grid of floats in main memory: each inner cell becomes the mean of its four neighbours.
// It runs on an SPE, one of the Cell's vector cores, which computes only on its own small memory, the local store.
// The word in the SPE's inbound mailbox (exec's --inbox) chooses the version: 1 is scalar, 2 uses vectors, and 3 also
// overlaps transfers with computation.
package main

import "github.com/cellbench/cellbench/cellmodel/spu"

const (
	width, height  = 1024, 256
	source, target = 0x100000, 0x200000 // the grids' addresses
	rowBytes       = 4 * width          // a float has 4 bytes
	rowVectors     = width / 4          // a vector has 4 floats
)

type row = [width]float32

// The local store holds a few rows of each grid.
const (
	inRows  = 4 // three that are being read, and one that is arriving
	outRows = 2 // one that is being computed, and one that is leaving
)

var in [inRows]row   // row r of the source is in in[r%inRows]
var out [outRows]row // row r of the target is in out[r%outRows]

// get starts the DMA transfer of source row r into the local store, and put starts the transfer of target row r out.
// The tag is a number by which wait can refer to the transfer.
func get(r, tag int) { spu.MfcGet(in[r%inRows][:], uint64(source+rowBytes*r), tag) }
func put(r, tag int) { spu.MfcPut(out[r%outRows][:], uint64(target+rowBytes*r), tag) }

// wait blocks until all the transfers with the given tag are complete.
func wait(tag int) {
	spu.MfcWriteTagMask(1 << tag)
	spu.MfcReadTagStatusAll()
}

// scalar blurs a row one cell at a time. It does not write the first and last cells, which stay zero.
func scalar(y, up, middle, down *row) {
	for i := 1; i < width-1; i++ {
		y[i] = 0.25 * (up[i] + down[i] + middle[i-1] + middle[i+1])
	}
}

// vector blurs a row four cells at a time. To get the left and right neighbours, it shifts the middle row by one cell
// with a shuffle, which picks 16 bytes from two vectors.
func vector(y, up, middle, down *row) {
	vectors := func(r *row) []spu.Float4 { return spu.Vectors[spu.Float4](r[:]) }
	ys := vectors(y)
	ups := vectors(up)
	middles := vectors(middle)
	downs := vectors(down)
	// A pattern numbers the bytes of the first vector from 0 to 15, and those of the second from 16 to 31.
	fromLeft := spu.Uchar16{12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27}
	fromRight := spu.Uchar16{4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19}
	quarter := spu.Splats[spu.Float4](0.25)
	var before spu.Float4
	here := middles[0]
	for i := range rowVectors {
		after := middles[(i+1)%rowVectors] // the wrap at the end affects only the last cell
		sum := spu.Add(ups[i], downs[i])
		sum = spu.Add(sum, spu.Shuffle(before, here, fromLeft))
		sum = spu.Add(sum, spu.Shuffle(here, after, fromRight))
		ys[i] = spu.Mul(quarter, sum)
		before, here = here, after
	}
	y[0], y[width-1] = 0, 0 // these cells lack a neighbour, and are zero as in scalar
}

// A blur computes the row y from three adjacent rows of the source.
type blur func(y, up, middle, down *row)

// apply blurs row r. The source rows r-1 to r+1 must have arrived in the local store.
func (b blur) apply(r int) {
	y := &out[r%outRows]
	up := &in[(r-1)%inRows]
	middle := &in[r%inRows]
	down := &in[(r+1)%inRows]
	b(y, up, middle, down)
}

// singleBuffered blurs the grid, and waits for each transfer before it does anything else.
func singleBuffered(b blur) {
	const tag = 0
	get(0, tag)
	get(1, tag)
	for r := 1; r < height-1; r++ {
		get(r+1, tag)
		wait(tag)
		b.apply(r)
		put(r, tag)
		wait(tag)
	}
}

// doubleBuffered blurs the grid, and transfers the next row and the previous result while it computes. The step for
// row r waits only for the tag r%2, so the transfers with the other tag carry on. The SPE waits for the last puts when
// the program ends.
func doubleBuffered(b blur) {
	for r := range 3 {
		get(r, 1) // the tag that the first step waits for
	}
	for r := 1; r < height-1; r++ {
		if r+2 < height {
			get(r+2, (r+1)%2)
		}
		wait(r % 2) // for row r+1, and for the previous put from out[r%outRows]
		b.apply(r)
		put(r, r%2)
	}
}

func main() {
	switch spu.ReadInMbox() {
	case 1:
		singleBuffered(scalar)
	case 2:
		singleBuffered(vector)
	case 3:
		doubleBuffered(vector)
	}
}
