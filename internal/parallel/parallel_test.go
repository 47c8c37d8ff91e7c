package parallel

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestForRunsEachItemOnce(t *testing.T) {
	var callers sync.WaitGroup
	for _, threads := range []int{-1, 0, 1, 2, 3, 100} {
		callers.Go(func() {
			for n := range 200 {
				busy := make([]atomic.Bool, Threads(threads, n, 1))
				runs := make([]int, n)
				For(threads, n, runs, func(runs []int, worker, i int) {
					if busy[worker].Swap(true) {
						t.Errorf("worker %d runs two items at once", worker)
					}
					For(2, 2, 0, func(_, _, inner int) {
						if inner == 1 {
							runs[i]++
						}
					})
					busy[worker].Store(false)
				})
				for i, r := range runs {
					if r != 1 {
						t.Errorf("threads=%d n=%d: item %d ran %d times", threads, n, i, r)
					}
				}
			}
		})
	}
	callers.Wait()
}

type bigJob struct{ _ [64]int }

func (bigJob) do(_, _ int) {}

func TestOneThreadAllocatesNothing(t *testing.T) {
	n := testing.AllocsPerRun(10, func() { For(Threads(0, 10, 100), 4, bigJob{}, bigJob.do) })
	if n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestSplitCoversTheRange(t *testing.T) {
	for n := range 50 {
		next := 0
		for i := range 3 {
			lo, hi := Split(n, 8, 3, i)
			if lo != next || hi < lo || (hi%8 != 0 && hi != n) {
				t.Fatalf("n=%d: part %d is [%d, %d) after %d", n, i, lo, hi, next)
			}
			next = hi
		}
		if next != n {
			t.Fatalf("n=%d: parts end at %d", n, next)
		}
	}
}

func BenchmarkFor(b *testing.B) {
	for b.Loop() {
		For(2, 2, bigJob{}, bigJob.do)
	}
}
