// Package parallel spreads the native kernels' loops over threads. [Split] divides any
// range evenly, and also shares out the work of the modelled Cell's cores.
//
// Waking a thread takes about as long as a small kernel runs. A worker goroutine that has
// finished a loop therefore spins briefly, waiting for another loop, before it exits.
package parallel

import (
	"runtime"

	"github.com/cellbench/cellbench/internal/round"
)

// EveryCore, as a number of threads, asks [Threads] for one thread per core.
const EveryCore = 0

// Threads returns how many threads to use for a job of the given amount of work. It starts from asked, or from the
// number of cores if asked <= 0, and lowers that until each thread has at least grain units of work. grain must be
// positive. The result is at least 1.
func Threads(asked, work, grain int) int {
	if asked == 1 || work < 2*grain {
		return 1
	}
	return limitThreads(asked, work/grain)
}

// limitThreads is the slow path of Threads. It is a separate function so that Threads is small enough to inline.
//
//go:noinline
func limitThreads(asked, most int) int {
	if asked <= 0 {
		asked = runtime.GOMAXPROCS(0)
	}
	return min(asked, most)
}

// For calls do(job, worker, i) once for each i in [0, n), on up to threads
// threads (one per core when threads <= 0), and returns when all calls have returned.
//
// worker is less than Threads(threads, n, 1). Calls with the same worker never
// overlap, so worker can index scratch space. Each worker starts on its own range of
// consecutive items, and then takes unclaimed items from the others. One worker may
// end up with all the items, so an item must not wait for another.
//
// With one thread or one item, For starts no goroutine and allocates nothing,
// provided that do is a function or method expression: put what a closure would
// capture in job. Concurrent and nested calls are safe.
func For[Job any](threads, n int, job Job, do func(job Job, worker, i int)) {
	threads = Threads(threads, n, 1)
	if threads > 1 {
		shared := job // only this copy escapes
		spread(threads, n, func(worker, i int) { do(shared, worker, i) })
		return
	}
	for i := range n {
		do(job, 0, i)
	}
}

// Anywhere, as an alignment, lets [Split] cut at any item.
const Anywhere = 1

// Split returns the bounds of part i when [0, n) is cut into nearly equal parts
// at multiples of align. A part may be empty.
func Split(n, align, parts, i int) (lo, hi int) {
	units := round.Pieces(n, align)
	firstUnit := units * i / parts
	endUnit := units * (i + 1) / parts
	return min(firstUnit*align, n), min(endUnit*align, n)
}
