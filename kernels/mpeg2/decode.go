package mpeg2

import (
	"encoding/binary"
	"image"
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// Options say how to decode. They do not affect the decoded frames.
type Options struct {
	Threads int  // with 0, one for each core
	Plain   bool // use plain Go, even if the processor has vector instructions
}

// Decode calls show with each frame, in the order of display. A frame is valid only until show returns. Decode stops at
// the first damaged picture or error from show, and returns the error.
func (v *Video) Decode(o Options, show func(*image.YCbCr) error) error {
	d := newDecoder(v, o)
	for i := range v.Pictures {
		p := &v.Pictures[i]
		isAnchor := p.Coding.Kind != codec.B
		if isAnchor && i > 0 { // the previous anchor has waited for its B pictures
			if err := show(d.anchorImage); err != nil {
				return err
			}
		}
		if err := d.decode(p); err != nil {
			return err
		}
		if !isAnchor {
			if err := show(d.image); err != nil {
				return err
			}
		}
	}
	return show(d.anchorImage)
}

// A decoder decodes a video on the host. It keeps the latest two anchors, which are the I and P pictures that others
// are predicted from.
type decoder struct {
	video   *Video
	layout  codec.Layout
	options Options
	workers []worker

	strips       []codec.Quad // the samples of both anchors, each in the layout
	older, newer int          // where each anchor starts in strips
	// anchorImage holds the latest anchor until its turn to be shown. The B pictures that follow it in the stream are
	// decoded to betweenImage, and shown first.
	anchorImage, betweenImage *image.YCbCr

	// These describe the picture that is being decoded.
	picture *Picture
	frames  [2]int // where its reference in each direction starts in strips
	image   *image.YCbCr
	faults  []codec.Fault // of each row
}

// A worker holds one thread's buffers for decoding a row of macroblocks.
type worker struct {
	loops  codec.HostLoops
	words  []uint32
	parser codec.Parser
	batch  codec.Batch
	pieces codec.Pieces
	tiles  codec.Tiles
}

func newDecoder(v *Video, o Options) *decoder {
	layout := v.Layout()
	newLoops := codec.NewNativeLoops
	if o.Plain {
		newLoops = codec.NewPlainLoops
	}
	workers := make([]worker, parallel.Threads(o.Threads, int(layout.Rows), 1))
	for i := range workers {
		workers[i].loops = newLoops()
	}
	return &decoder{
		video:        v,
		layout:       layout,
		options:      o,
		workers:      workers,
		strips:       make([]codec.Quad, 2*layout.Quads()),
		newer:        layout.Quads(),
		anchorImage:  v.NewImage(),
		betweenImage: v.NewImage(),
		faults:       make([]codec.Fault, layout.Rows),
	}
}

// decode decodes a picture into d.image, with its rows in parallel. An anchor also replaces the older anchor in
// d.strips.
func (d *decoder) decode(p *Picture) error {
	d.picture = p
	d.image = d.betweenImage
	if p.Coding.Kind != codec.B {
		d.older, d.newer = d.newer, d.older
		d.image = d.anchorImage
	}
	// A P picture is itself the newer anchor by now, so it too predicts forward from the older.
	d.frames = [2]int{codec.Forward: d.older, codec.Backward: d.newer}
	if p.Coding.Kind == codec.B && p.References[codec.Forward] == p.References[codec.Backward] {
		d.frames[codec.Forward] = d.newer // there is only one anchor so far
	}
	parallel.For(d.options.Threads, len(p.Rows), d, func(d *decoder, worker, row int) {
		d.faults[row] = d.decodeRow(&d.workers[worker], row)
	})
	for row, fault := range d.faults {
		if fault != codec.None {
			return p.RowError(row, fault)
		}
	}
	return nil
}

// decodeRow decodes one row of the current picture's macroblocks, a batch at a time.
func (d *decoder) decodeRow(w *worker, row int) codec.Fault {
	span := d.picture.Rows[row]
	w.load(d.video.Data[span.Start:span.End])
	bits := 8 * (span.End - span.Start)
	w.parser.Start(&d.picture.Coding, codec.Row{Number: row, Words: w.words, End: bits, Frames: d.frames})
	for column := 0; column < int(d.layout.Columns); {
		progress := w.parser.Parse(&w.batch, &w.pieces)
		if progress.Fault != codec.None {
			return progress.Fault
		}
		w.loops.Reconstruct(&w.batch, d.strips, w.pieces[:progress.Pieces], &w.tiles)
		for i := range progress.Macroblocks {
			tile := (*codec.Tile)(w.tiles[i*codec.TileQuads:])
			w.loops.Paint(d.image, column, row, tile)
			if d.picture.Coding.Kind != codec.B {
				d.keep(column, row, tile)
			}
			column++
		}
	}
	return codec.None
}

// load converts a row's bytes to the big-endian words that the parser reads, followed by a margin of zeros.
func (w *worker) load(data []byte) {
	const wordBytes = 4
	whole := len(data) / wordBytes
	size := whole + 1 + codec.MarginWords // one more word holds any bytes that are left over
	w.words = slices.Grow(w.words[:0], size)[:size]
	for i := range whole {
		w.words[i] = binary.BigEndian.Uint32(data[wordBytes*i:])
	}
	var last [wordBytes]byte
	copy(last[:], data[wordBytes*whole:])
	w.words[whole] = binary.BigEndian.Uint32(last[:])
	clear(w.words[whole+1:])
}

// keep stores a macroblock of an anchor in d.strips, for later pictures to be predicted from.
func (d *decoder) keep(column, row int, tile *codec.Tile) {
	frame := d.strips[d.newer:]
	copy(frame[d.layout.Luma(column, row):], tile[:codec.Side])
	copy(frame[d.layout.Chroma(column, row):], tile[codec.Side:])
}
