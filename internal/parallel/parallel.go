// Package parallel spreads the native kernels' loops over threads.
//
// Waking a thread takes about as long as a small kernel runs, so a goroutine
// that has finished a loop watches for the next one for a moment before it ends.
package parallel

import (
	"runtime"
)

// Threads returns how many threads to use: the number asked for, or one per core
// when that is zero or less, but no more than gives each at least grain units
// of the work. The result is at least 1.
func Threads(asked, work, grain int) int {
	if asked == 1 || work < 2*grain {
		return 1
	}
	return several(asked, work/grain)
}

// several is the rest of Threads, kept apart so that Threads is inlined into the smallest calls.
//
//go:noinline
func several(asked, most int) int {
	if asked <= 0 {
		asked = runtime.GOMAXPROCS(0)
	}
	return min(asked, most)
}

// For calls do(job, worker, i) once for each i in [0, n), on up to threads
// threads (one per core when threads <= 0), and returns when all calls have.
//
// Calls with the same worker, which is below Threads(threads, n, 1), never
// overlap, so it can index scratch space. Each worker starts on its own run of
// consecutive items and then helps the others. One worker may end up with all
// the items, so an item must not wait for another.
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

// Split returns the bounds of part i when [0, n) is cut into nearly equal parts
// at multiples of align. A part may be empty.
func Split(n, align, parts, i int) (lo, hi int) {
	units := (n + align - 1) / align
	firstUnit, endUnit := units*i/parts, units*(i+1)/parts
	return min(firstUnit*align, n), min(endUnit*align, n)
}
