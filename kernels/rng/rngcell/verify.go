package rngcell

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/internal/parallel"
)

// batch is how many numbers are compared at a time. It is even, so that it holds whole Hammersley points.
const batch = 1 << 12

// Verify generates every number again with the host's fast code, and compares. It also checks the start of each
// share against the plain code, for as many numbers as the plain code can make in about the same time.
func (p *problem) Verify() error {
	errs := make([]error, p.Workers())
	// After a run on the Cell, p.output reuses one buffer and is not safe for concurrent use. Such an experiment
	// has no threads, so this loop uses one.
	parallel.For(max(p.Threads(), 1), len(errs), p, func(p *problem, _, worker int) {
		fast, plain := p.share(worker), p.share(worker)
		oneAtATime := func(dst []uint32) {
			for i := range dst {
				dst[i] = plain.next()
			}
		}
		const speedUp = 64 // roughly how many times faster the fast code is
		sampled := batch + (plain.end-plain.first)/speedUp
		sampleEnd := min(plain.first+sampled, plain.end)
		errs[worker] = cmp.Or(
			p.compare(plain.first, sampleEnd, oneAtATime),
			p.compare(fast.first, fast.end, fast.fill))
	})
	return cmp.Or(errs...)
}

// compare checks the numbers from first up to end against those that fill makes.
func (p *problem) compare(first, end int, fill func([]uint32)) error {
	want := new([batch]uint32)
	for ; first < end; first += batch {
		output := p.output(first, min(batch, end-first))
		fill(want[:len(output)])
		// Go compares whole arrays with vector code. The loop below is for a short batch, or to find a difference.
		if len(output) == batch && *(*[batch]uint32)(output) == *want {
			continue
		}
		for i, got := range output {
			if got != want[i] {
				return fmt.Errorf("number %d is %d, not %d", first+i, got, want[i])
			}
		}
	}
	return nil
}
