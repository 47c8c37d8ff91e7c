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
		// An anchor, which is an I or a P picture, is held back until the next anchor arrives, since the B pictures
		// between them in the stream are shown before it. The first picture is always an anchor.
		if p.isAnchor() && i > 0 {
			if err := show(d.anchorImage); err != nil {
				return err
			}
		}
		if err := d.decode(p); err != nil {
			return err
		}
		if !p.isAnchor() {
			if err := show(d.betweenImage); err != nil {
				return err
			}
		}
	}
	return show(d.anchorImage)
}

// A decoder decodes a video on the host. It keeps the latest two anchors, to predict other pictures from.
type decoder struct {
	video   *Video
	layout  codec.Layout
	workers []worker // one for each thread

	strips       []codec.Quad // the samples of both anchors, each arranged as layout says
	older, newer int          // the index in strips at which each anchor starts
	// anchorImage holds the latest anchor until its turn to be shown. The B pictures that follow it in the stream are
	// decoded to betweenImage, and shown first.
	anchorImage, betweenImage *image.YCbCr

	// These describe the picture that is being decoded.
	picture    *Picture
	references [2]int        // older or newer, for each direction of prediction
	image      *image.YCbCr  // anchorImage or betweenImage
	faults     []codec.Fault // of each row of macroblocks
}

// A worker holds one thread's buffers for decoding a row of macroblocks.
type worker struct {
	loops  codec.HostLoops
	words  []uint32 // the row's coded bits
	parser codec.Parser
	batch  codec.Batch  // the macroblocks that were parsed last
	pieces codec.Pieces // the parts of the anchors that the batch is predicted from
	tiles  codec.Tiles  // the batch's decoded samples
}

// newDecoder allocates the frames and the workers for decoding v.
func newDecoder(v *Video, o Options) *decoder {
	layout := v.Layout()
	newLoops := codec.NewNativeLoops
	if o.Plain {
		newLoops = codec.NewPlainLoops
	}
	const leastRows = 1 // for each thread
	threads := parallel.Threads(o.Threads, int(layout.Rows), leastRows)
	workers := make([]worker, threads)
	for i := range workers {
		workers[i].loops = newLoops()
	}
	return &decoder{
		video:        v,
		layout:       layout,
		workers:      workers,
		strips:       make([]codec.Quad, 2*layout.Quads()),
		older:        0,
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
	if p.isAnchor() {
		d.older, d.newer = d.newer, d.older
		d.image = d.anchorImage
	}
	// A P picture is itself the newer anchor by now, so it too predicts forward from the older.
	d.references = [2]int{codec.Forward: d.older, codec.Backward: d.newer}
	if !p.isAnchor() && p.References[codec.Forward] == p.References[codec.Backward] {
		d.references[codec.Forward] = d.newer // there is only one anchor so far
	}
	parallel.For(len(d.workers), len(p.Rows), d, func(d *decoder, thread, row int) {
		d.faults[row] = d.decodeRow(&d.workers[thread], row)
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
	w.parser.Start(&d.picture.Coding, codec.Row{Number: row, Words: w.words, End: bits, Frames: d.references})
	for column := 0; column < int(d.layout.Columns); {
		progress := w.parser.Parse(&w.batch, &w.pieces)
		if progress.Fault != codec.None {
			return progress.Fault
		}
		w.loops.Reconstruct(&w.batch, d.strips, w.pieces[:progress.Pieces], &w.tiles)
		for i := range progress.Macroblocks {
			tile := (*codec.Tile)(w.tiles[i*codec.TileQuads:])
			w.loops.Paint(d.image, column+i, row, tile)
			if d.picture.isAnchor() {
				d.keep(column+i, row, tile)
			}
		}
		column += progress.Macroblocks
	}
	return codec.None
}

// load converts a row's bytes to the big-endian words that the parser reads, followed by the zeros and the margin
// that [codec.Row] requires.
func (w *worker) load(data []byte) {
	const wordBytes = 4
	whole := len(data) / wordBytes
	const tailWords = 2 // one for any bytes that are left over, and one for the zeros that begin a start code
	size := whole + tailWords + codec.MarginWords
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
	luma, chroma := splitTile(tile)
	copy(frame[d.layout.Luma(column, row):], luma)
	copy(frame[d.layout.Chroma(column, row):], chroma)
}
