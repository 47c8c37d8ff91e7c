package gzipcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A receipt is the size of a block's output and the CRC of its plain data, which an SPE reports through its mailbox.
type receipt struct {
	bytes int // the size of the output
	crc   uint32
}

// A queue is a [kit.Queue] that hands out blocks in order, and collects a receipt for each. The blocks come in
// batches: one for a whole compression, or one for each member of a gzip file that is being decompressed.
type queue struct {
	// batches has the size, in blocks, of each batch that has not started. A batch starts when all earlier batches are
	// done.
	batches  []int
	receipts []receipt // by block

	// These count the blocks that are done, handed out, and in batches that have started: done <= next <= released.
	done, next, released int
	changed              cellmodel.Cond // is notified when done grows
}

// newQueue returns a queue of batches of the given sizes, which must be positive.
func newQueue(batches ...int) *queue {
	blocks := 0
	for _, n := range batches {
		blocks += n
	}
	return &queue{batches: batches, receipts: make([]receipt, blocks)}
}

// A worker compresses or decompresses one block on the SPE that the worker was made for.
type worker func(block int) receipt

// run has a problem's SPEs do all the blocks, and returns the timed region.
func (q *queue) run(ppe *cellmodel.PPE, p *problem, newWorker func(*cellmodel.SPE) worker) cellmodel.Region {
	job := ppe.Start(p.SPEs(), func(spe *cellmodel.SPE) {
		const item = "the tables" // the name by which fast mode finds the call's time
		spe.CallOn(item, p.code.initialise)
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

// Take returns the next block, or false if none is left. Before it starts a new batch, it waits for the previous batch
// to be done.
func (q *queue) Take(thread *cellmodel.PPE) (block int, ok bool) {
	thread.Await(&q.changed, "a block", func() bool {
		available := q.next < q.released
		batchDone := q.done == q.released
		noneToCome := len(q.batches) == 0
		return available || batchDone || noneToCome
	})
	if q.next == len(q.receipts) {
		return 0, false
	}
	if q.next == q.released { // start the next batch
		q.released += q.batches[0]
		q.batches = q.batches[1:]
	}
	block = q.next
	q.next++
	return block, true
}

// Finish reads an SPE's receipt for a block, and wakes any thread that waits in Take.
func (q *queue) Finish(thread *cellmodel.PPE, spe, block int) {
	q.receipts[block].bytes = int(thread.ReadMailbox(spe))
	q.receipts[block].crc = thread.ReadMailbox(spe)
	thread.Sync() // done is shared with the other SPEs' threads, which must not see it grow early
	q.done++
	thread.Notify(&q.changed)
}
