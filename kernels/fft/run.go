package fft

import (
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/fft/internal/block"
)

// A run is one transform of several passes, in progress.
type run struct {
	*passes
	dir      direction
	dst, src *float32
	work     *float32 // the data between the passes: dst, or scratch space
}

func (p *passes) transform(dir direction, dst, src *float32) {
	r := run{passes: p, dir: dir, dst: dst, src: src, work: dst}
	if p.scratch != nil {
		r.work = p.scratch.Get().(*float32)
	}
	if p.threads > 1 {
		r.inParallel()
	} else {
		r.runLeaf(0, p.groups)
		if len(p.merges) > 0 {
			r.runMerges(len(p.merges)-1, 0, p.last.radix)
		}
		r.runLast(0, p.last.blocks)
	}
	if p.scratch != nil {
		p.scratch.Put(r.work)
	}
}

// runLeaf does the first pass for the groups from lo up to hi.
func (r *run) runLeaf(lo, hi int) {
	entriesPerGroup := 1 + r.leaf.columns
	table := &r.leafTable[lo*entriesPerGroup]
	r.leaf.run[r.dir](r.work, r.src, r.srcStride, table, hi-lo, r.scale)
}

// runMerges makes transforms [lo, hi) of merges[level]. For each batch, it first makes the shorter transforms that
// the batch needs from the earlier merges. Going depth first keeps the data in the cache.
func (r *run) runMerges(level, lo, hi int) {
	m := &r.merges[level]
	for ; lo < hi; lo += m.batch {
		count := min(m.batch, hi-lo)
		if level > 0 {
			r.runMerges(level-1, lo*m.radix, (lo+count)*m.radix)
		}
		first := at(r.work, lo*m.radix*m.stride)
		m.run(first, &m.twiddles[0], m.stride, m.blocks, count)
	}
}

// runLast does the last pass for the blocks from lo up to hi.
func (r *run) runLast(lo, hi int) {
	m := &r.last
	offset := 2 * r.lanes * lo // in floats
	twiddles := &m.twiddles[offset*(m.radix-1)]
	m.last[r.dir](r.dst, at(r.work, offset), twiddles, r.dstStride, m.stride, &r.lastTable[lo], hi-lo)
}

// inParallel runs all the passes on several threads. The early merges make many transforms, so each thread gets whole
// transforms. The later merges make too few, so each thread gets a share of the blocks of every transform.
func (r run) inParallel() {
	const enoughPerThread = 4 // transforms
	r.share(r.groups, 1, r.runLeaf)
	level := len(r.merges) - 1
	for level > 0 && r.merges[level].count < enoughPerThread*r.threads {
		level--
	}
	r.share(r.merges[level].count, 1, func(lo, hi int) { r.runMerges(level, lo, hi) })
	for _, m := range r.merges[level+1:] {
		r.share(m.blocks, 1, func(lo, hi int) {
			offset := 2 * r.lanes * lo
			m.run(at(r.work, offset), &m.twiddles[offset*(m.radix-1)], m.stride, hi-lo, m.count)
		})
	}
	// Blocks that overlap go to the same thread.
	r.share(r.last.blocks, block.Count(r.lanes, r.leaf.radix), r.runLast)
}

// share calls do on ranges that cover [0, n) and start at multiples of align.
func (r *run) share(n, align int, do func(lo, hi int)) {
	const partsPerThread = 8 // many parts, so that a slow thread delays the others little
	parts := partsPerThread * r.threads
	parallel.For(r.threads, parts, do, func(do func(lo, hi int), _, part int) {
		lo, hi := parallel.Split(n, align, parts, part)
		if lo < hi {
			do(lo, hi)
		}
	})
}
