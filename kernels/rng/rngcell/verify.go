package rngcell

import (
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/internal/parallel"
)

// batch is how many numbers are compared at a time.
const batch = 1 << 12

// Verify makes every number again with the host's fast code. It also makes the start of
// each share with the plain code: as many numbers as that can make in about the same time.
func (p *problem) Verify() error {
	errs := make([]error, p.Workers())
	// A Cell's output comes through one buffer, so one thread reads it.
	parallel.For(max(p.Threads(), 1), len(errs), p, func(p *problem, _, worker int) {
		fast, plain := p.share(worker), p.share(worker)
		oneAtATime := func(dst []uint32) {
			for i := range dst {
				dst[i] = plain.next()
			}
		}
		const speedUp = 64 // of the fast code, roughly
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
		if len(output) == batch && *(*[batch]uint32)(output) == *want { // arrays are compared with vector code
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
