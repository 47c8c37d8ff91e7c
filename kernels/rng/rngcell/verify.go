package rngcell

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/parallel"
)

// batch is how many numbers are compared at a time. It is even, so that it holds whole Hammersley points.
const batch = 1 << 12

// Verify checks each worker's share of the numbers.
func (p *problem) Verify() error {
	threads := p.Threads()
	if !p.OnHost() {
		threads = 1 // p.output reuses one buffer, so it is not safe for concurrent use
	}
	errs := make([]error, p.Workers())
	parallel.For(threads, len(errs), p, func(p *problem, _, worker int) {
		errs[worker] = p.verifyShare(worker)
	})
	return cmp.Or(errs...)
}

// verifyShare checks the start of a worker's share against the plain code, and then all of it against the host's fast
// code. The plain code is slow, so the start is only one batch plus a fraction of the share.
func (p *problem) verifyShare(worker int) error {
	const shrink = 64 // a choice: a smaller divisor checks more numbers, and takes longer
	plain := p.share(worker)
	sampled := batch + (plain.end-plain.first)/shrink
	sampleEnd := min(plain.first+sampled, plain.end)
	if err := p.compare(plain.first, sampleEnd, plain.fillPlain); err != nil {
		return err
	}
	fast := p.share(worker) // its generator starts from the beginning again
	return p.compare(fast.first, fast.end, fast.fill)
}

// compare checks the numbers from first up to end against those that fill makes.
func (p *problem) compare(first, end int, fill func([]uint32)) error {
	buffer := make([]uint32, batch)
	for ; first < end; first += batch {
		output := p.output(first, min(batch, end-first))
		want := buffer[:len(output)]
		fill(want)
		// Go compares bytes with vector code. The loop below runs only to find a difference.
		if bytes.Equal(alias.Bytes(output), alias.Bytes(want)) {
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
