package gzipcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
)

// buffers is the number in each of an SPE's rings.
const buffers = 2

// noBlock is the message that ends an SPE's program.
const noBlock = 1<<32 - 1

// A receipt is what an SPE reports of a block.
type receipt struct {
	bytes int // of output
	crc   uint32
}

// A queue hands blocks to the SPEs in order. Each SPE has a PPE thread, which mails it the next block's number and
// waits for the receipt.
type queue struct {
	// batches has the number of blocks in each. One starts when those before it are done.
	batches  []int
	receipts []receipt

	next     int // block to hand out
	done     int // blocks
	released int // blocks, in the batches that have started
	changed  cellmodel.Cond
}

func newQueue(batches ...int) *queue {
	blocks := 0
	for _, n := range batches {
		blocks += n
	}
	return &queue{batches: batches, receipts: make([]receipt, blocks)}
}

// A worker does one block on the SPE that it was made for.
type worker func(block int) receipt

// run returns the region in which a problem's SPEs do all the blocks.
func (q *queue) run(ppe *cellmodel.PPE, p *problem, newWorker func(*cellmodel.SPE) worker) cellmodel.Region {
	job := ppe.Start(p.SPEs(), func(spe *cellmodel.SPE) {
		spe.CallOn("the tables", p.code.initialise)
		work := newWorker(spe)
		for block := spe.ReadMailbox(); block != noBlock; block = spe.ReadMailbox() {
			r := work(int(block))
			spe.WriteMailbox(uint32(r.bytes))
			spe.WriteMailbox(r.crc)
		}
	})
	for spe := range p.SPEs() {
		ppe.Go(fmt.Sprint("queue for SPE ", spe), func(thread *cellmodel.PPE) { q.serve(thread, spe) })
	}
	return ppe.Join(job)
}

func (q *queue) serve(thread *cellmodel.PPE, spe int) {
	for {
		block, ok := q.take(thread)
		if !ok {
			thread.WriteMailbox(spe, noBlock)
			return
		}
		thread.WriteMailbox(spe, uint32(block))
		q.receipts[block].bytes = int(thread.ReadMailbox(spe))
		q.receipts[block].crc = thread.ReadMailbox(spe)
		thread.Sync()
		q.done++
		thread.Notify(&q.changed)
	}
}

// take waits for the next block, and reports whether there is one.
func (q *queue) take(thread *cellmodel.PPE) (block int, ok bool) {
	thread.Sync()
	thread.Await(&q.changed, "a block", func() bool {
		return q.next < q.released || q.done == q.released || len(q.batches) == 0
	})
	if q.next == len(q.receipts) {
		return 0, false
	}
	if q.next == q.released {
		q.released += q.batches[0]
		q.batches = q.batches[1:]
	}
	q.next++
	return q.next - 1, true
}
