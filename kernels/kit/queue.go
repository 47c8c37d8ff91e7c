package kit

import (
	"fmt"
	"iter"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
)

// A Queue hands out jobs, numbered from 0, from the PPE (the Cell's control core) to the SPEs (its worker cores). Each
// SPE is served by its own PPE thread, which writes a job to the SPE's mailbox, waits for the reply, and takes the next
// job. The threads share the queue. They run one at a time, so the queue needs no lock.
type Queue interface {
	// Take returns the next job, or false if there are no more. It may wait until a job is ready. The thread has
	// just called Sync, so Take may read and write the state that the threads share.
	Take(thread *cellmodel.PPE) (job int, ok bool)
	// Finish reads the SPE's reply to job from the SPE's mailbox. The reply must be at least one word long. If
	// Finish then changes state that other threads read, it must first call Sync, so that they do not see it early.
	Finish(thread *cellmodel.PPE, spe, job int)
}

// noJob is the message that ends an SPE's [Jobs].
const noJob = math.MaxUint32

// Serve starts one PPE thread for each of the first spes SPEs, which sends that SPE jobs from q. The SPEs' control code
// must range over [Jobs].
func Serve(ppe *cellmodel.PPE, spes int, q Queue) {
	for spe := range spes {
		ppe.Go(fmt.Sprint("queue for SPE ", spe), func(thread *cellmodel.PPE) { serve(thread, spe, q) })
	}
}

// serve sends jobs to one SPE until q has no more, and then sends noJob.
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

// Jobs yields the jobs that [Serve] sends to an SPE. The body of the loop must write a reply to the mailbox for
// each job.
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
