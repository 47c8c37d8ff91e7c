// Package parallel spreads the native kernels' loops over threads.
//
// Waking a thread takes about as long as a small kernel runs, so a goroutine
// that has finished a loop watches for the next one for a moment before it ends.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a goroutine spins before it gives its core back.
const linger = 200 * time.Microsecond

// Threads returns how many threads to use: the number asked for, or one a core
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
// threads (one a core when threads <= 0), and returns when all calls have.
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

// cacheLine is in bytes. What threads write apart is padded to it.
const cacheLine = 64

// A loop is one call of For in progress.
type loop struct {
	do     func(worker, i int)
	shares []share
	joined atomic.Int64 // workers other than the caller
	left   atomic.Int64 // items not yet reported done
	done   sync.WaitGroup
}

// A share is the run of items that one worker starts on. It fills a cache line.
type share struct {
	next atomic.Int64
	end  int64
	_    [cacheLine - 16]byte
}

// A seat holds nil when no goroutine has it, idle while its goroutine watches
// for work, and otherwise the loop that it is working on.
type seat struct {
	atomic.Pointer[loop]
	_ [cacheLine - 8]byte
}

var (
	seats = make([]seat, runtime.NumCPU())
	idle  = new(loop)
)

// spread is For on several threads. The caller is worker 0.
func spread(threads, n int, do func(worker, i int)) {
	l := &loop{do: do, shares: make([]share, threads)}
	for w := range l.shares {
		lo, hi := Split(n, 1, threads, w)
		l.shares[w].next.Store(int64(lo))
		l.shares[w].end = int64(hi)
	}
	l.left.Store(int64(n))
	l.done.Add(1)

	// More spinning goroutines than cores would only keep each other waiting.
	usable := seats[:min(len(seats), runtime.GOMAXPROCS(0)-1)]
	for i, wanted := 0, threads-1; i < len(usable) && wanted > 0; i++ {
		if usable[i].offer(l) {
			wanted--
		}
	}

	l.finish(l.work(0))
	spin(func() bool { return l.left.Load() == 0 })
	if l.left.Load() != 0 {
		l.done.Wait()
	}
}

// offer hands l to the seat's goroutine, or to a new one, unless it is busy.
func (s *seat) offer(l *loop) bool {
	if s.CompareAndSwap(idle, l) {
		return true
	}
	if s.CompareAndSwap(nil, l) {
		go s.serve()
		return true
	}
	return false
}

// serve works on the seat's loops, and gives the seat up when no other comes in time.
func (s *seat) serve() {
	for {
		l := s.Load()
		worker := int(l.joined.Add(1))
		items := l.work(worker)
		s.Store(idle) // before the caller can return and offer its next loop
		l.finish(items)
		spin(func() bool { return s.Load() != idle })
		if s.CompareAndSwap(idle, nil) {
			return
		}
	}
}

// work runs items until none is unclaimed, and returns how many it ran.
func (l *loop) work(worker int) (items int64) {
	for w := range l.shares {
		s := &l.shares[(worker+w)%len(l.shares)]
		for s.next.Load() < s.end {
			i := s.next.Add(1) - 1
			if i < s.end {
				l.do(worker, int(i))
				items++
			}
		}
	}
	return items
}

// finish reports items as done, and ends the loop if they are the last.
func (l *loop) finish(items int64) {
	if items > 0 && l.left.Add(-items) == 0 {
		l.done.Done()
	}
}

// spin returns when ready does, or after linger.
func spin(ready func() bool) {
	const pollsPerClock = 1024 // reading the clock costs far more than a poll
	var start time.Time
	for {
		for range pollsPerClock {
			if ready() {
				return
			}
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > linger {
			return
		}
	}
}
