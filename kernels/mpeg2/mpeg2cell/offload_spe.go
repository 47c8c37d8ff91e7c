package mpeg2cell

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/mpeg2"
	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// The sizes of an SPE's buffers, in bytes.
const (
	piecesBytes  = codec.MaxPieces * kit.ListElement
	fetchedBytes = codec.FetchQuads * codec.QuadBytes
	tilesBytes   = codec.BatchSize * (lumaBytes + chromaBytes)
	chromaBytes  = codec.ChromaSide * codec.QuadBytes
	lumaBytes    = codec.Side * codec.QuadBytes
	putElements  = 2 * codec.BatchSize // the length of a DMA list: an element for each tile's luma and chroma
)

// rowBytes returns the size of a buffer that can hold the slices of any row of the video.
func rowBytes(v *mpeg2.Video) (bytes int) {
	for _, p := range v.Pictures {
		for _, row := range p.Rows {
			_, n := linesOf(row)
			bytes = max(bytes, n)
		}
	}
	return bytes + codec.MarginWords*kit.Word
}

// linesOf returns the offset and size of the whole lines of the stream that hold a row's slices, and the two words
// after them that the parser may read ahead.
func linesOf(row mpeg2.Span) (first, bytes int) {
	const peeked = 2 * kit.Word
	first = row.Start - row.Start%cellmodel.Line
	return first, cellmodel.RoundUp(row.End+peeked, cellmodel.Line) - first
}

// bufferBytes returns the most local store that a worker allocates, including the gaps that align its buffers.
func bufferBytes(v *mpeg2.Video) int {
	const (
		gap         = cellmodel.Line
		fetchedSlot = gap + fetchedBytes + piecesBytes // with its DMA list
		tilesSlot   = gap + tilesBytes + putElements*kit.ListElement
	)
	return gap + codingBytes + rowBytes(v) + piecesBytes + codec.Slots*(fetchedSlot+tilesSlot)
}

// A worker decodes rows on one SPE: it starts the DMA and calls the compiled routines.
type worker struct {
	*offload
	spe         *cellmodel.SPE
	code        *routines
	reconstruct *asm.Routine
	ahead       int // how many batches are parsed and fetched ahead of the one that is reconstructed

	coding, input  kit.Buffer
	pieces         cellmodel.LS // the address of the parser's [codec.Pieces] in the local store
	fetched, tiles kit.Ring     // the two rings share their DMA tags

	// These describe the current job.
	picture, row int
	parsed       int // the number of columns parsed so far
	batches      [codec.Slots]batch
}

// A batch is the range of the row's columns that a [codec.Batch] holds.
type batch struct{ first, columns int }

func (o *offload) newWorker(spe *cellmodel.SPE) *worker {
	const inputTag = codec.Slots // the first DMA tag after the rings'
	style := kit.StyleOf(o.problem.Experiment)
	w := &worker{offload: o, spe: spe, code: program()}
	w.reconstruct = w.code.reconstruct[style]
	if style != kit.Scalar { // the reference variant does not fetch ahead
		w.ahead = codec.Slots - 1
	}
	spe.LoadRoutine(w.code.parse) // loads the whole program; bufferBytes must cover the buffers that follow it
	w.coding = kit.NewBuffer(spe, codingBytes, inputTag)
	w.pieces = spe.Alloc(piecesBytes)
	w.fetched = kit.NewRing(spe, kit.Buffers{Count: codec.Slots, Bytes: fetchedBytes, ListLength: codec.MaxPieces})
	w.tiles = kit.NewRing(spe, kit.Buffers{Count: codec.Slots, Bytes: tilesBytes, ListLength: putElements})
	w.input = kit.NewBuffer(spe, rowBytes(o.video), inputTag)
	return w
}

// run decodes rows until the queue is empty.
func (w *worker) run() {
	w.spe.CallOn("the tables", w.code.initialise)
	rows := int(w.video.Layout().Rows)
	for job := range kit.Jobs(w.spe) {
		w.picture = job / rows
		w.row = job % rows
		w.decodeRow()
		w.spe.WriteMailbox(uint32(job))
	}
}

// decodeRow decodes the current row, and returns once the row is in main memory. It starts up to w.ahead batches early,
// so that their DMA overlaps the reconstruction of the batch before.
func (w *worker) decodeRow() {
	w.startRow()
	columns := int(w.video.Layout().Columns)
	started := 0 // the number of batches that have been parsed
	for step := 0; step < started || w.parsed < columns; step++ {
		for started <= step+w.ahead && w.parsed < columns {
			w.startBatch(started % codec.Slots)
			started++
		}
		w.finishBatch(step % codec.Slots)
	}
	w.tiles.Wait()
}

// startRow fetches the row's slices and their coding, and points the parser at them.
func (w *worker) startRow() {
	p := &w.video.Pictures[w.picture]
	span := p.Rows[w.row]
	first, bytes := linesOf(span)
	w.coding.Get(w.codings.Row(w.picture), codingBytes)
	w.input.Get(w.stream.Add(first), bytes)
	w.input.Wait() // the shared tag waits for the coding too
	w.parsed = 0

	words := bytes/kit.Word + codec.MarginWords
	firstBit := 8 * (span.Start - first)
	endBit := 8 * (span.End - first)
	frameQuads := w.video.Layout().Quads()
	forward := p.References[codec.Forward] * frameQuads
	backward := p.References[codec.Backward] * frameQuads
	w.spe.CallOn(w.item(0), w.code.startRow,
		w.coding.LS, w.row,
		w.input.LS, words, firstBit, endBit,
		forward, backward)
}

// startBatch parses the next macroblocks, and starts to fetch what they are predicted from.
func (w *worker) startBatch(slot int) {
	item := w.item(w.parsed)
	start := w.spe.Now()
	progress := codec.Unpack(w.spe.CallOn(item, w.code.parse, slot, w.pieces))
	w.parsing += w.spe.Now() - start
	if progress.Fault != codec.None {
		w.spe.Fail(w.video.Pictures[w.picture].RowError(w.row, progress.Fault))
	}
	w.batches[slot] = batch{first: w.parsed, columns: progress.Macroblocks}
	w.parsed += progress.Macroblocks
	if progress.Pieces == 0 {
		return
	}
	// The pieces' offsets are from the first frame. Copy them to a DMA list, as addresses in main memory.
	const pieceWords = 2 // the size of a [codec.Piece]
	words := make([]uint32, pieceWords*progress.Pieces)
	cellmodel.LoadOn(w.spe, item, w.pieces, words)
	fetched := w.fetched.At(slot)
	fetched.List.Reset()
	for piece := range slices.Chunk(words, pieceWords) {
		bytes, at := int(piece[0]), int(piece[1])
		fetched.List.Add(w.frames.At.Add(at), bytes)
	}
	w.spe.GetList(fetched.LS, fetched.List, fetched.Tag)
}

// finishBatch reconstructs a batch's macroblocks, and starts to put them in their frame.
func (w *worker) finishBatch(slot int) {
	b := w.batches[slot]
	fetched, tiles := w.fetched.At(slot), w.tiles.At(slot)
	fetched.Wait() // the shared tag also waits for the DMA that last wrote out these tiles
	start := w.spe.Now()
	w.spe.CallOn(w.item(b.first), w.reconstruct, slot, fetched.LS, tiles.LS)
	w.reconstructing += w.spe.Now() - start

	layout := w.video.Layout()
	frame := w.frames.Row(w.picture)
	tiles.List.Reset()
	for column := b.first; column < b.first+b.columns; column++ {
		tiles.List.Add(frame.Add(layout.Luma(column, w.row)*codec.QuadBytes), lumaBytes)
		tiles.List.Add(frame.Add(layout.Chroma(column, w.row)*codec.QuadBytes), chromaBytes)
	}
	w.spe.PutList(tiles.LS, tiles.List, tiles.Tag)
}

// item returns the key under which fast mode records the time of the batch that starts at a column. The key is empty
// for a user's stream, whose times are not recorded.
func (w *worker) item(column int) string {
	if w.problem.path != "" {
		return ""
	}
	return fmt.Sprintf("picture %d, row %d, column %d", w.picture, w.row, column)
}
