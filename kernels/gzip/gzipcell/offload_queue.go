package gzipcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// buffers is the length of each of an SPE's rings of buffers.
const buffers = 2

// A receipt is what an SPE reports of a block.
type receipt struct {
	bytes int // of output
	crc   uint32
}

// A queue is a [kit.Queue] that hands out blocks in order. An SPE answers each with its receipt.
type queue struct {
	// batches has the size, in blocks, of each batch that has not started. One starts when those before it are done.
	batches  []int
	receipts []receipt // by block

	// These count the blocks that are done, handed out, and in batches that have started: done <= next <= released.
	done, next, released int
	changed              cellmodel.Cond // is notified when done grows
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

// run has a problem's SPEs do all the blocks, and returns the timed region.
func (q *queue) run(ppe *cellmodel.PPE, p *problem, newWorker func(*cellmodel.SPE) worker) cellmodel.Region {
	job := ppe.Start(p.SPEs(), func(spe *cellmodel.SPE) {
		spe.CallOn("the tables", p.code.initialise)
		work := newWorker(spe)
		for block := range kit.Jobs(spe) {
			r := work(block)
			spe.WriteMailbox(uint32(r.bytes))
			spe.WriteMailbox(r.crc)
		}
	})
	kit.Serve(ppe, p.SPEs(), q)
	return ppe.Join(job)
}

// Take returns the next block. If that starts a batch, it first waits for the batch before to be done.
func (q *queue) Take(thread *cellmodel.PPE) (block int, ok bool) {
	thread.Await(&q.changed, "a block", func() bool {
		available := q.next < q.released
		batchDone := q.done == q.released
		return available || batchDone || len(q.batches) == 0
	})
	if q.next == len(q.receipts) {
		return 0, false
	}
	if q.next == q.released {
		q.released += q.batches[0]
		q.batches = q.batches[1:]
	}
	block = q.next
	q.next++
	return block, true
}

func (q *queue) Finish(thread *cellmodel.PPE, spe, block int) {
	q.receipts[block].bytes = int(thread.ReadMailbox(spe))
	q.receipts[block].crc = thread.ReadMailbox(spe)
	thread.Sync()
	q.done++
	thread.Notify(&q.changed)
}
