package rc5cell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	// chunkBytes is how much data a routine takes at a time. Larger chunks would need fewer calls, but would lengthen
	// the first fetch, which no computation overlaps.
	chunkBytes = 8 * bytesize.KiB
	// An SPE has three buffers: while it works on one, DMA fills the next and writes out the one before.
	fetchAhead = 1
	buffers    = fetchAhead + 2
)

// An offload gives each SPE, one of the Cell's vector cores, a contiguous share of the data. Its areas of main memory
// are padded to whole 128-byte lines, at which DMA is fastest.
type offload struct {
	*problem
	cipher
	keysAt, inAt, outAt cellmodel.EA // the addresses of cipher.keys, problem.in and problem.out
}

// Plan allocates the keys and the data, and declares which SPE uses each share of the data.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := &offload{problem: p, cipher: p.newCipher()}
	o.keysAt = chip.Alloc(o.paddedKeyBytes())
	o.inAt = chip.Alloc(o.paddedDataBytes())
	o.outAt = chip.Alloc(o.paddedDataBytes())
	for spe := range p.SPEs() {
		first, bytes := o.share(spe)
		chip.Place(o.inAt.Add(first), bytes, spe)
		chip.Place(o.outAt.Add(first), bytes, spe)
	}
	return o, nil
}

// paddedDataBytes returns the size of the data in bytes, rounded up to whole lines.
func (o *offload) paddedDataBytes() int { return cellmodel.RoundUp(o.size, cellmodel.Line) }

// paddedKeyBytes returns the size of the keys in bytes, rounded up to whole lines.
func (o *offload) paddedKeyBytes() int {
	return cellmodel.RoundUp(len(o.keys)*kit.Word, cellmodel.Line)
}

// share returns the offset and size of an SPE's share of the data.
func (o *offload) share(spe int) (first, bytes int) {
	first, end := parallel.Split(o.paddedDataBytes(), cellmodel.Line, o.SPEs(), spe)
	return first, end - first
}

func (o *offload) Put(chip *cellmodel.Chip) {
	cellmodel.Put(chip, o.keysAt, o.keys)
	cellmodel.Put(chip, o.inAt, o.in)
}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(o.SPEs(), o.control)}
}

// control is an SPE's control code. It fetches, transforms and writes back the SPE's share of the data, a chunk at a
// time, through a ring of buffers. The SPE does not end until the last chunks have been written out.
func (o *offload) control(spe *cellmodel.SPE) {
	spe.LoadRoutine(o.routine)
	ring := kit.NewRing(spe, kit.Buffers{Count: buffers, Bytes: chunkBytes})
	// The keys share the first buffer's DMA tag, so the wait for the first chunk waits for them too.
	keys := kit.NewBuffer(spe, o.paddedKeyBytes(), ring.At(0).Tag)
	keys.Get(o.keysAt, o.paddedKeyBytes())
	// The routine takes two slices, each as an address in the local store and a length in elements.
	keysLength := len(o.keys) * kit.Word / o.keysElement

	first, total := o.share(spe.ID)
	chunk := func(step int) (offset, bytes int) {
		done := step * chunkBytes
		return first + done, min(chunkBytes, total-done)
	}
	fetch := func(step int) {
		offset, bytes := chunk(step)
		if step >= buffers {
			ring.At(step).Wait() // until the buffer's previous chunk has been written out
		}
		ring.At(step).Get(o.inAt.Add(offset), bytes)
	}
	for step := range kit.Prefetch(kit.Pieces(total, chunkBytes), fetchAhead, fetch) {
		offset, bytes := chunk(step)
		buffer := ring.At(step)
		buffer.Wait()
		dataLength := bytes / o.dataElement
		spe.Call(o.routine, keys.LS, keysLength, buffer.LS, dataLength)
		buffer.Put(o.outAt.Add(offset), bytes)
	}
}

func (o *offload) Get(chip *cellmodel.Chip) { cellmodel.Get(chip, o.outAt, o.out) }
