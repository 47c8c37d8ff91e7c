package mpeg2cell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/mpeg2"
)

const (
	// scanCost names the PPE's search for start codes, and its reading of the headers.
	scanCost = "scan"
	// scanCyclesPerByte is the cost of that work, for each byte of the stream. It is an estimate: a search need test
	// only every third byte, and a load, a comparison and a branch take about six cycles.
	scanCyclesPerByte = 2
)

// A queue is a kit.Queue that hands out jobs in the stream's order. A job is a row of macroblocks, and the rows are
// numbered consecutively through all the pictures. An SPE answers with the job's number once the row is in main memory.
type queue struct {
	video *mpeg2.Video
	rows  int // the number of rows in each picture

	found   int            // how many jobs the scan has reached
	next    int            // the next job to hand out
	done    []bool         // by job
	changed cellmodel.Cond // is notified when found or done changes
}

func newQueue(v *mpeg2.Video) *queue {
	rows := int(v.Layout().Rows)
	return &queue{video: v, rows: rows, done: make([]bool, rows*len(v.Pictures))}
}

// locate returns the picture that a job belongs to, and the job's row within that picture.
func locate(v *mpeg2.Video, job int) (picture, row int) {
	rows := int(v.Layout().Rows)
	return job / rows, job % rows
}

// scan charges the PPE for finding the slices, and releases each row's job as it is found. The SPEs meanwhile work on
// the earlier rows.
func (q *queue) scan(ppe *cellmodel.PPE) {
	scanned := 0 // bytes of the stream
	for _, p := range q.video.Pictures {
		for _, row := range p.Rows {
			ppe.Work(scanCost, int64(row.End-scanned)*scanCyclesPerByte)
			scanned = row.End
			ppe.Sync() // so that the other threads do not see the row before the time at which it is found
			q.found++
			ppe.Notify(&q.changed)
		}
	}
}

// Take returns the next job once it is ready, or false if none is left.
func (q *queue) Take(thread *cellmodel.PPE) (job int, ok bool) {
	if q.next == len(q.done) {
		return 0, false
	}
	job = q.next
	q.next++
	thread.Await(&q.changed, "a row's slices and references", func() bool { return q.ready(job) })
	return job, true
}

// Finish reads an SPE's answer, and marks its job as done.
func (q *queue) Finish(thread *cellmodel.PPE, spe, job int) {
	thread.ReadMailbox(spe)
	thread.Sync()
	q.done[job] = true
	thread.Notify(&q.changed)
}

// ready reports whether the scan has found a job, and whether each picture that the job is predicted from is decoded
// from its top down to the lowest row that the motion vectors could reach. A picture can therefore start before those
// pictures are complete.
func (q *queue) ready(job int) bool {
	if job >= q.found {
		return false
	}
	picture, row := locate(q.video, job)
	p := &q.video.Pictures[picture]
	for direction := range p.Coding.Kind.Directions() {
		topJob := p.References[direction] * q.rows
		lowestRow := min(row+p.Coding.Reach(direction), q.rows-1)
		needed := q.done[topJob : topJob+lowestRow+1]
		if slices.Contains(needed, false) {
			return false
		}
	}
	return true
}
