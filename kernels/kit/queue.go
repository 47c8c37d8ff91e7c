package kit

import (
	"fmt"
	"iter"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
)

// A Queue is the PPE's side of a work queue, whose jobs are numbers from 0. Each SPE has a PPE thread, which mails it a
// job, waits for its answer, and takes the next. The threads share the queue, and take turns in the modelled time.
type Queue interface {
	// Take returns the next job, or false if there are no more. It may wait until one is ready. Everything that comes
	// before the thread's present time has happened, so it may look at what the threads share.
	Take(thread *cellmodel.PPE) (job int, ok bool)
	// Finish reads an SPE's answer to its job, which must be at least a word, from the mailbox.
	Finish(thread *cellmodel.PPE, spe, job int)
}

// noJob is the message that ends an SPE's [Jobs].
const noJob = math.MaxUint32

// Serve starts a queue's threads, for some SPEs whose control code ranges over [Jobs].
func Serve(ppe *cellmodel.PPE, spes int, q Queue) {
	for spe := range spes {
		ppe.Go(fmt.Sprint("queue for SPE ", spe), func(thread *cellmodel.PPE) { serve(thread, spe, q) })
	}
}

func serve(thread *cellmodel.PPE, spe int, q Queue) {
	for {
		thread.Sync()
		job, ok := q.Take(thread)
		if !ok {
			thread.WriteMailbox(spe, noJob)
			return
		}
		thread.WriteMailbox(spe, uint32(job))
		q.Finish(thread, spe, job)
	}
}

// Jobs yields the jobs that [Serve] gives an SPE. The loop's body writes each one's answer to the mailbox.
func Jobs(spe *cellmodel.SPE) iter.Seq[int] {
	return func(yield func(int) bool) {
		for {
			job := spe.ReadMailbox()
			if job == noJob || !yield(int(job)) {
				return
			}
		}
	}
}
