package creditmetricscell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// blockColumns is how many columns of the factor an SPE works on at a time. Its two blocks of maxNames rows take
// 126 KiB, about half of the usual local store. The size is a choice: wider blocks need fewer stages and fetches, but
// there are fewer of them to share among the SPEs.
const blockColumns = 8

// factor replaces the correlations by their Cholesky factor, in one stage for each block of columns. Stage s starts
// with block s-1 finished. The SPEs share out the blocks from s on, and eliminate the rows of block s-1 from them.
// Block s then depends on no other block, so the SPE that has it goes on to finish it.
func (o *offload) factor(ppe *cellmodel.PPE) {
	for stage := range kit.Pieces(o.names, blockColumns) {
		ppe.Offload(o.SPEs(), func(spe *cellmodel.SPE) { o.factorStage(spe, stage) })
	}
}

// factorStage runs one SPE's part of a stage of [offload.factor]. The blocks are dealt to the SPEs in turn. An SPE
// fetches, updates and stores one block at a time, and does not overlap the transfers with the arithmetic.
func (o *offload) factorStage(spe *cellmodel.SPE, stage int) {
	blocks := kit.Pieces(o.names, blockColumns)
	firstOwn := stage + spe.ID
	if firstOwn >= blocks {
		return
	}
	root, eliminate := o.routines["Root"], o.routines["Eliminate"]
	spe.LoadRoutine(root)
	spe.LoadRoutine(eliminate)
	finished := o.newBlock(spe) // the block that the previous stage finished
	own := o.newBlock(spe)      // the block that this SPE is working on
	// eliminateRow finishes row i of own, in firstColumn and all later columns. pivots is the block that has column i.
	eliminateRow := func(i int, pivots *block, firstColumn int) {
		// The routine is creditmetrics.Eliminate. Each of its two slices is passed as an address and a length.
		columns := own.column(firstColumn)
		doubles := (own.end - firstColumn) * own.pitch
		pivot := pivots.column(i)
		spe.Call(eliminate, columns, doubles, own.pitch, pivot, columnLength(i))
	}
	if stage > 0 { // in stage 0, finished stays empty
		finished.get(stage - 1)
	}
	for index := firstOwn; index < blocks; index += spe.SPEs {
		own.get(index)
		own.buffer.Wait() // also waits for finished, which has the same tag
		for i := finished.first; i < finished.end; i++ {
			eliminateRow(i, finished, own.first)
		}
		if index == stage { // the block depends on no other now, so finish it
			for i := own.first; i < own.end; i++ {
				spe.Call(root, own.column(i), columnLength(i))
				eliminateRow(i, own, i+1)
			}
		}
		own.move(kit.Buffer.Put)
		own.buffer.Wait()
	}
}

// columnLength returns the number of doubles in the factor's column j, from the top down to the diagonal.
func columnLength(j int) int { return j + 1 }

// A block is a copy, in a local store, of the factor's columns from first to end-1.
type block struct {
	offload    *offload
	buffer     kit.Buffer // an SPE's blocks share one tag
	pitch      int        // doubles from one column to the next
	first, end int
}

// newBlock allocates an empty block in an SPE's local store.
func (o *offload) newBlock(spe *cellmodel.SPE) *block {
	const tag = 0
	buffer := kit.NewBuffer(spe, o.blockBytes(), tag)
	return &block{offload: o, buffer: buffer, pitch: o.blockPitch()}
}

// blockPitch returns the number of doubles from one column of a block to the next.
func (o *offload) blockPitch() int { return cellmodel.RoundUp(o.names, perLine) }

func (o *offload) blockBytes() int { return blockColumns * o.blockPitch() * kit.Double }

// checkBlocksFit returns an error if [offload.factorStage]'s code did not compile, or if the local store is too small
// for that code and two blocks.
func (o *offload) checkBlocksFit() error {
	what := fmt.Sprintf("two blocks of the correlations of %d names", o.names)
	const instead = "fewer names, or " + kit.LargerStore
	return kit.CheckProgram(o.routines["Root"], 2*o.blockBytes(), what, &o.Machine, instead)
}

// offset returns the position of the factor's column j in the block's buffer, in bytes.
func (b *block) offset(j int) int { return (j - b.first) * b.pitch * kit.Double }

// column returns the address of the factor's column j.
func (b *block) column(j int) cellmodel.LS { return b.buffer.LS + b.offset(j) }

// get starts to fetch one of the factor's blocks, which are numbered from 0.
func (b *block) get(index int) {
	b.first = index * blockColumns
	b.end = min(b.first+blockColumns, b.offload.names)
	b.move(kit.Buffer.Get)
}

// move starts a DMA transfer of each of the block's columns. The transfer is kit.Buffer.Get or kit.Buffer.Put.
func (b *block) move(transfer func(kit.Buffer, cellmodel.EA, int)) {
	for j := b.first; j < b.end; j++ {
		column := b.buffer.Add(b.offset(j))
		bytes := cellmodel.RoundUp(columnLength(j)*kit.Double, kit.Quadword)
		transfer(column, b.offload.factorColumn(j), bytes)
	}
}
