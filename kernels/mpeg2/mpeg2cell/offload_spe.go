package mpeg2cell

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/mpeg2"
	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// A tile is one macroblock's samples: its luma, and then its chroma. Each has one quad (16 bytes) for each row.
const (
	lumaBytes   = codec.Side * codec.QuadBytes
	chromaBytes = codec.ChromaSide * codec.QuadBytes
)

// pieceWords is the size of a [codec.Piece], which has a word for each field.
const pieceWords = 2

// The sizes of an SPE's buffers for one batch of macroblocks.
const (
	piecesBytes  = codec.MaxPieces * pieceWords * kit.Word     // the list of the pieces of reference frames to fetch
	fetchedBytes = codec.FetchQuads * codec.QuadBytes          // those pieces
	tilesBytes   = codec.BatchSize * (lumaBytes + chromaBytes) // the reconstructed tiles
)

// putElements is the length of the DMA list that writes out a batch. A tile takes two elements, since its luma and its
// chroma lie apart in the frame.
const putElements = 2 * codec.BatchSize

// inputBytes returns the size of a buffer that can hold the slices of any row of the video, and the parser's margin.
func inputBytes(v *mpeg2.Video) (bytes int) {
	for _, p := range v.Pictures {
		for _, row := range p.Rows {
			_, n := linesOf(row)
			bytes = max(bytes, n)
		}
	}
	return bytes + codec.MarginWords*kit.Word
}

// linesOf returns the offset and size of the whole cache lines of the stream that hold a row's slices, and the two
// words after them. Those words include the zero bits that must follow the slices of a [codec.Row].
func linesOf(row mpeg2.Span) (first, bytes int) {
	const tailBytes = 2 * kit.Word
	first = round.AlignDown(row.Start, cellmodel.Line)
	return first, cellmodel.RoundUp(row.End+tailBytes, cellmodel.Line) - first
}

// bufferBytes returns the most local store that a worker allocates, including the gaps that align its buffers.
// The pieces and the input need no gap, since each follows a buffer of whole lines.
func bufferBytes(v *mpeg2.Video) int {
	const (
		gap = cellmodel.Line // the most that aligning one buffer can waste
		// Each buffer of a ring has a DMA list.
		fetchedSlot = gap + fetchedBytes + codec.MaxPieces*kit.ListElement
		tilesSlot   = gap + tilesBytes + putElements*kit.ListElement
	)
	rings := codec.Slots * (fetchedSlot + tilesSlot)
	return gap + codingBytes + piecesBytes + rings + inputBytes(v)
}

// A worker decodes rows on one SPE: it starts the DMA and calls the compiled routines. Each batch in progress has a
// slot, which selects a [codec.Batch] in the program and a buffer of each ring.
type worker struct {
	*offload
	spe   *cellmodel.SPE
	code  *routines
	ahead int // how many batches are parsed and fetched ahead of the one that is reconstructed

	coding  kit.Buffer   // the picture's [codec.Coding]
	input   kit.Buffer   // the row's slices
	pieces  cellmodel.LS // the [codec.Pieces] that the parser lists
	fetched kit.Ring     // a [codec.Fetched] for each slot
	tiles   kit.Ring     // a [codec.Tiles] for each slot, with the same DMA tags as fetched

	picture, row int // the current job
}

// A batch is a run of the current row's macroblocks that has been parsed.
type batch struct {
	slot           int
	first, columns int // its first column, and its number of columns
	pieces         int // how many pieces of reference frames it is predicted from
}

// newWorker loads the program into an SPE's local store, and allocates the buffers there.
func (o *offload) newWorker(spe *cellmodel.SPE) *worker {
	const inputTag = codec.Slots // the first DMA tag after the rings'
	variant := o.problem.Variant()
	w := &worker{offload: o, spe: spe, code: routinesOf(variant)}
	if variant != "reference" { // the reference variant does not fetch ahead
		w.ahead = codec.Slots - 1
	}
	spe.LoadRoutine(w.code.parse) // any routine loads the whole program
	// bufferBytes must cover these buffers.
	w.coding = kit.NewBuffer(spe, codingBytes, inputTag)
	w.pieces = spe.Alloc(piecesBytes)
	w.fetched = kit.NewRing(spe, kit.Buffers{Count: codec.Slots, Bytes: fetchedBytes, ListLength: codec.MaxPieces})
	w.tiles = kit.NewRing(spe, kit.Buffers{Count: codec.Slots, Bytes: tilesBytes, ListLength: putElements})
	w.input = kit.NewBuffer(spe, inputBytes(o.video), inputTag)
	return w
}

// run decodes rows until the queue is empty.
func (w *worker) run() {
	w.spe.CallOn("the tables", w.code.initialise)
	for job := range kit.Jobs(w.spe) {
		w.picture, w.row = locate(w.video, job)
		w.decodeRow()
		w.spe.WriteMailbox(uint32(job))
	}
}

// decodeRow decodes the current row, and returns once the row is in main memory. It parses and fetches up to w.ahead
// batches early, so that their DMA overlaps the reconstruction of the batch before.
func (w *worker) decodeRow() {
	w.startRow()
	fetch := func(_ int, b *batch) { w.fetchPieces(*b) }
	for _, b := range kit.PrefetchEach(w.parseRow, w.ahead, fetch) {
		w.finishBatch(*b)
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

	words := bytes/kit.Word + codec.MarginWords
	const bitsPerByte = 8
	firstBit := bitsPerByte * (span.Start - first)
	endBit := bitsPerByte * (span.End - first)
	// The parser takes each reference frame as its offset from the first frame, in quads.
	frameQuads := w.video.Layout().Quads()
	forward := p.References[codec.Forward] * frameQuads
	backward := p.References[codec.Backward] * frameQuads
	w.spe.CallOn(w.item(0), w.code.startRow,
		w.coding.LS, w.row,
		w.input.LS, words, firstBit, endBit,
		forward, backward)
}

// parseRow parses the current row and yields each batch as soon as it is parsed. The batches take the slots in turn.
func (w *worker) parseRow(yield func(batch) bool) {
	columns := int(w.video.Layout().Columns)
	parsed := 0 // columns
	for step := 0; parsed < columns; step++ {
		b := w.parseBatch(step%codec.Slots, parsed)
		if !yield(b) {
			return
		}
		parsed += b.columns
	}
}

// parseBatch parses the next macroblocks, which start at the column first, into a slot. It overwrites w.pieces.
func (w *worker) parseBatch(slot, first int) batch {
	start := w.spe.Now()
	result := w.spe.CallOn(w.item(first), w.code.parse, slot, w.pieces)
	w.parsing += w.spe.Now() - start
	progress := codec.Unpack(result)
	if progress.Fault != codec.None {
		w.spe.Fail(w.video.Pictures[w.picture].RowError(w.row, progress.Fault))
	}
	return batch{slot: slot, first: first, columns: progress.Macroblocks, pieces: progress.Pieces}
}

// fetchPieces starts to fetch the pieces of the batch that has just been parsed. The parser gives their offsets from
// the first frame, and the DMA list needs their addresses in main memory.
func (w *worker) fetchPieces(b batch) {
	if b.pieces == 0 {
		return
	}
	words := make([]uint32, pieceWords*b.pieces)
	cellmodel.LoadOn(w.spe, w.item(b.first), w.pieces, words)
	fetched := w.fetched.At(b.slot)
	fetched.List.Reset()
	for piece := range slices.Chunk(words, pieceWords) {
		bytes, offset := int(piece[0]), int(piece[1]) // the fields Bytes and At of a codec.Piece
		fetched.List.Add(w.frames.At.Add(offset), bytes)
	}
	w.spe.GetList(fetched.LS, fetched.List, fetched.Tag)
}

// finishBatch reconstructs a batch's macroblocks, and starts to put them in their frame.
func (w *worker) finishBatch(b batch) {
	fetched, tiles := w.fetched.At(b.slot), w.tiles.At(b.slot)
	fetched.Wait() // the shared tag also waits for the DMA that last wrote out these tiles
	start := w.spe.Now()
	w.spe.CallOn(w.item(b.first), w.code.reconstruct, b.slot, fetched.LS, tiles.LS)
	w.reconstructing += w.spe.Now() - start

	layout := w.video.Layout()
	frame := w.frames.Row(w.picture)
	tiles.List.Reset()
	for column := b.first; column < b.first+b.columns; column++ {
		luma := layout.Luma(column, w.row) * codec.QuadBytes
		chroma := layout.Chroma(column, w.row) * codec.QuadBytes
		tiles.List.Add(frame.Add(luma), lumaBytes)
		tiles.List.Add(frame.Add(chroma), chromaBytes)
	}
	w.spe.PutList(tiles.LS, tiles.List, tiles.Tag)
}

// item names the batch that starts at a column of the current row, for [cellmodel.SPE.CallOn]: exact mode records a
// call's time under the name, and fast mode reuses it. The name is empty for a user's stream, whose times are not
// recorded.
func (w *worker) item(column int) string {
	if w.problem.path != "" {
		return ""
	}
	return fmt.Sprintf("picture %d, row %d, column %d", w.picture, w.row, column)
}
