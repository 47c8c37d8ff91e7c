package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a goroutine spins before it gives its core back. The value is a choice: a longer spin bridges
// longer gaps between loops, but wastes more processor time after the last one.
const linger = 200 * time.Microsecond

// These size the padding that gives a value a cache line of its own, to avoid false sharing.
const (
	cacheLine = 64 // bytes, on x86-64 and most other hosts
	wordBytes = 8  // the size of an int64 or a pointer
)

// A loop is one call of For in progress.
type loop struct {
	do     func(worker, i int)
	shares []share
	joined atomic.Int64   // the number of workers that have joined, apart from the caller
	left   atomic.Int64   // items not yet reported done
	done   sync.WaitGroup // released when left reaches 0
}

// A share is the run of items that one worker starts on. It fills a cache line.
type share struct {
	next atomic.Int64 // the first item that no worker has claimed; may pass end
	end  int64
	_    [cacheLine - 2*wordBytes]byte
}

// A slot passes loops to one worker goroutine. It holds nil if the slot has no goroutine, the marker idle if the
// goroutine is spinning in wait for work, and otherwise the loop that the goroutine is working on.
type slot struct {
	atomic.Pointer[loop]
	_ [cacheLine - wordBytes]byte
}

// There is one slot per core, and all concurrent calls of For share the slots.
var (
	slots = make([]slot, runtime.NumCPU())
	idle  = new(loop)
)

// spread implements For on several threads. It offers the loop to up to threads-1 other goroutines, works on it as
// worker 0, and then waits for the remaining items, first by spinning and then by blocking.
func spread(threads, n int, do func(worker, i int)) {
	l := &loop{do: do, shares: make([]share, threads)}
	for w := range l.shares {
		lo, hi := Split(n, Anywhere, threads, w)
		l.shares[w].next.Store(int64(lo))
		l.shares[w].end = int64(hi)
	}
	l.left.Store(int64(n))
	l.done.Add(1)

	// More spinning goroutines than cores would only keep each other waiting, and the caller needs one core.
	usable := slots[:min(len(slots), runtime.GOMAXPROCS(0)-1)]
	wanted := threads - 1
	for i := 0; i < len(usable) && wanted > 0; i++ {
		accepted := usable[i].offer(l)
		if accepted {
			wanted--
		}
	}

	items := l.work(0)
	l.finish(items)
	spin(func() bool { return l.left.Load() == 0 })
	if l.left.Load() != 0 {
		l.done.Wait()
	}
}

// offer hands l to the slot's goroutine, or to a new one. It reports false if the goroutine is busy.
func (s *slot) offer(l *loop) bool {
	if s.CompareAndSwap(idle, l) {
		return true
	}
	if s.CompareAndSwap(nil, l) {
		go s.serve()
		return true
	}
	return false
}

// serve is the slot's goroutine. It works on each loop that is offered, and exits if none arrives within linger.
func (s *slot) serve() {
	for {
		l := s.Load()
		worker := int(l.joined.Add(1)) // from 1 up: the caller of For is worker 0
		items := l.work(worker)
		// Become idle first: finish may let For return, and the caller's next loop should find this slot free.
		s.Store(idle)
		l.finish(items)
		spin(func() bool { return s.Load() != idle })
		retired := s.CompareAndSwap(idle, nil) // fails if a loop has been offered
		if retired {
			return
		}
	}
}

// work runs items until none is unclaimed, starting with the worker's own share. It returns how many it ran.
func (l *loop) work(worker int) (items int64) {
	for w := range l.shares {
		s := &l.shares[(worker+w)%len(l.shares)]
		for s.next.Load() < s.end {
			i := s.next.Add(1) - 1
			if i < s.end { // another worker may have claimed the last item since the Load
				l.do(worker, int(i))
				items++
			}
		}
	}
	return items
}

// finish reports items as done, and ends the loop if they are the last.
func (l *loop) finish(items int64) {
	if items == 0 { // the loop may have ended already, and must not be ended twice
		return
	}
	left := l.left.Add(-items)
	if left == 0 {
		l.done.Done()
	}
}

// spin polls ready until it returns true, or until linger has passed.
func spin(ready func() bool) {
	const pollsPerClock = 1024 // reading the clock costs far more than a poll
	var start time.Time        // set after the first polls, so that a short wait never reads the clock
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
