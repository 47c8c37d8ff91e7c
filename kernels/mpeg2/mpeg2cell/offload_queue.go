package mpeg2cell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/mpeg2"
)

const (
	// scanCost names the PPE's search for start codes, and its reading of the headers.
	scanCost = "scan"
	// scanCycles is that cost for each byte of the stream. It is an estimate: a search need test only every third byte,
	// and a load, a comparison and a branch take about six cycles.
	scanCycles = 2
)

// noJob is the message that ends an SPE's program.
const noJob = 1<<32 - 1

// A queue hands out jobs in the stream's order. A job is a row of macroblocks, and they are numbered through all the
// pictures. Each SPE has a PPE thread, which mails it the next job's number and waits for it to mail that back.
type queue struct {
	video *mpeg2.Video
	rows  int // of each picture

	found   int    // jobs, by the scan
	next    int    // job to hand out
	done    []bool // by job
	changed cellmodel.Cond
}

func newQueue(v *mpeg2.Video) *queue {
	rows := int(v.Layout().Rows)
	return &queue{video: v, rows: rows, done: make([]bool, rows*len(v.Pictures))}
}

// scan charges for finding the slices, while the SPEs work on those that have been found.
func (q *queue) scan(ppe *cellmodel.PPE) {
	scanned := 0
	for _, p := range q.video.Pictures {
		for _, row := range p.Rows {
			ppe.Work(scanCost, int64(row.End-scanned)*scanCycles)
			scanned = row.End
			ppe.Sync()
			q.found++
			ppe.Notify(&q.changed)
		}
	}
}

func (q *queue) serve(thread *cellmodel.PPE, spe int) {
	for thread.Sync(); q.next < len(q.done); {
		job := q.next
		q.next++
		thread.Await(&q.changed, "a row's slices and references", func() bool { return q.ready(job) })
		thread.WriteMailbox(spe, uint32(job))
		finished := thread.ReadMailbox(spe)
		thread.Sync()
		q.done[finished] = true
		thread.Notify(&q.changed)
	}
	thread.WriteMailbox(spe, noJob)
}

// ready reports whether a job has been found, and every row that its motion vectors could reach is in memory. So a
// picture starts before those that it is predicted from are complete.
func (q *queue) ready(job int) bool {
	p, row := &q.video.Pictures[job/q.rows], job%q.rows
	for direction := range p.Coding.Kind.Directions() {
		needed := min(row+p.Coding.Reach(direction)+1, q.rows)
		if slices.Contains(q.done[p.References[direction]*q.rows:][:needed], false) {
			return false
		}
	}
	return job < q.found
}
