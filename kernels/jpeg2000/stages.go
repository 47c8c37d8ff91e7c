package jpeg2000

import (
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/colour"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
)

// A path converts between an image and its coded blocks. Its fields are the stages that differ between JPEG 2000's two
// paths: the reversible one, which works in int32, and the irreversible one, which works in float32.
type path[T dwt.Sample] struct {
	shift      func(to []T, from []uint16, depth int) // the level shift, which centres a row's samples on zero
	unshift    func(to []uint16, from []T, depth int) // its inverse
	mix, unmix func(first, second, third []T)         // the colour transform of a row and its inverse, in place
}

var (
	reversible = path[int32]{
		shift: colour.ShiftInts, unshift: colour.UnshiftInts,
		mix: colour.MixInts, unmix: colour.UnmixInts,
	}
	irreversible = path[float32]{
		shift: colour.ShiftFloats, unshift: colour.UnshiftFloats,
		mix: colour.MixFloats, unmix: colour.UnmixFloats,
	}
)

// A transform is [dwt.Forward] or an inverse.
type transform[T dwt.Sample] func(dst, src dwt.Plane[T], levels, threads int) error

// transformPlanes replaces each plane by its transform under t.
func transformPlanes[T dwt.Sample](t transform[T], s *stream.Stream, planes []dwt.Plane[T], threads int) {
	for _, plane := range planes {
		_ = t(plane, plane, s.Levels, threads) // cannot fail, as newPlanes makes sound planes that start at the origin
	}
}

// newPlanes returns planes of zeros, in the number and size of the stream's.
func newPlanes[T dwt.Sample](s *stream.Stream) []dwt.Plane[T] {
	planes := make([]dwt.Plane[T], s.Planes)
	for i := range planes {
		planes[i] = dwt.NewPlane[T](s.Rect())
	}
	return planes
}

// rowThreads returns how many threads the colour stage uses.
func rowThreads(s *stream.Stream, threads int) int {
	const grain = 1 << 15 // the fewest samples for a thread: a choice, between idle cores and the cost of waking them
	return parallel.Threads(threads, s.Samples(), grain)
}

// blockThreads returns how many threads code or decode the blocks.
func blockThreads(s *stream.Stream, threads int) int {
	const grain = 1 // the fewest blocks for a thread
	return parallel.Threads(threads, len(s.Blocks), grain)
}

// coefficientsOf returns the coefficients of a block's plane, starting at the block's top left corner, and the distance
// between rows.
func coefficientsOf[T dwt.Sample](planes []dwt.Plane[T], b *stream.Block) (coefficients []T, stride int) {
	p := planes[b.Plane]
	corner := b.Rect.Min.Y*p.Stride + b.Rect.Min.X
	return p.Pix[corner:], p.Stride
}

// analyse returns an image's wavelet coefficients, after the level shift and any colour transform.
func (p path[T]) analyse(s *stream.Stream, m *Image, threads int) []dwt.Plane[T] {
	planes := newPlanes[T](s)
	parallel.For(rowThreads(s, threads), s.Height, planes, func(planes []dwt.Plane[T], _, y int) {
		for i, plane := range planes {
			p.shift(plane.Row(y), m.row(i, y), s.Depth)
		}
		if s.Mixed {
			p.mix(planes[0].Row(y), planes[1].Row(y), planes[2].Row(y))
		}
	})
	transformPlanes(dwt.Forward[T], s, planes, threads)
	return planes
}

// encode transforms an image, and stores the code of each block in s.
func (p path[T]) encode(s *stream.Stream, m *Image, threads int) {
	type worker struct { // one thread's encoder, and room for its output for one block
		coder.Encoder
		code   [coder.MaxBytes]byte
		passes [coder.MaxPasses]coder.Pass
	}
	planes := p.analyse(s, m, threads)
	workers := make([]worker, blockThreads(s, threads))
	parallel.For(threads, len(s.Blocks), s.Blocks, func(blocks []stream.Block, thread, i int) {
		w, b := &workers[thread], &blocks[i]
		coefficients, stride := coefficientsOf(planes, b)
		coder.Quantise(&w.Encoder, b.Shape(), coefficients, stride, T(1/b.Band.Step))
		bitPlanes, bytes := w.Encode(w.code[:], &w.passes)
		passes := w.passes[:coder.Passes(bitPlanes)]
		b.SetCode(bitPlanes, slices.Clone(w.code[:bytes]), slices.Clone(passes))
	})
}

// decodeBlocks decodes a stream's blocks, and returns the planes of coefficients.
func (path[T]) decodeBlocks(s *stream.Stream, threads int) []dwt.Plane[T] {
	planes := newPlanes[T](s)
	decoders := make([]coder.Decoder, blockThreads(s, threads))
	parallel.For(threads, len(s.Blocks), s.Blocks, func(blocks []stream.Block, thread, i int) {
		d, b := &decoders[thread], &blocks[i]
		if b.Passes == 0 { // the coefficients stay zero
			return
		}
		d.Decode(b.Shape(), b.Code, b.BitPlanes, b.Passes)
		coefficients, stride := coefficientsOf(planes, b)
		coder.Dequantise(d, coefficients, stride, T(b.Band.Step))
	})
	return planes
}

// decode returns a stream's image.
func (p path[T]) decode(s *stream.Stream, threads int) *Image {
	planes := p.decodeBlocks(s, threads)
	transformPlanes(dwt.Inverse[T], s, planes, threads)
	m := NewImage(s.Width, s.Height, s.Planes, s.Depth)
	parallel.For(rowThreads(s, threads), s.Height, planes, func(planes []dwt.Plane[T], _, y int) {
		if s.Mixed {
			p.unmix(planes[0].Row(y), planes[1].Row(y), planes[2].Row(y))
		}
		for i, plane := range planes {
			p.unshift(m.row(i, y), plane.Row(y), s.Depth)
		}
	})
	return m
}
