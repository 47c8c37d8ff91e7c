package fft

import "github.com/cellbench/cellbench/internal/parallel"

// A run is one transform of several passes, in progress. The first pass, the leaf, makes short transforms from the
// input. Each later pass, a merge, combines several transforms, its legs, into one longer transform. A block is as
// many consecutive points as a vector has lanes.
type run struct {
	*passes
	dir      direction
	dst, src *float32
	work     *float32 // the data between the passes: dst, or scratch space
}

// transform runs the leaf, the merges and the last merge.
func (p *passes) transform(dir direction, dst, src *float32) {
	r := run{passes: p, dir: dir, dst: dst, src: src, work: dst}
	var borrowed *[]float32
	if p.scratchFloats > 0 {
		borrowed = p.spareMemory.Get(p.scratchFloats)
		r.work = &(*borrowed)[0]
	}
	if p.threads > 1 {
		r.inParallel()
	} else {
		r.runLeaf(0, p.groups)
		if len(p.merges) > 0 {
			legs := p.last.radix // the transforms that the last pass combines
			r.runMerges(len(p.merges)-1, 0, legs)
		}
		r.runLast(0, p.last.blocks)
	}
	if borrowed != nil {
		p.spareMemory.Put(borrowed)
	}
}

// runLeaf does the first pass for the groups from lo up to hi.
func (r *run) runLeaf(lo, hi int) {
	entriesPerGroup := 1 + r.leaf.columns // see leafFunc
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
		first := at(r.work, lo*m.transformFloats())
		m.run(first, &m.twiddles[0], m.stride, m.blocks, count)
	}
}

// runLast does the last pass for the blocks from lo up to hi.
func (r *run) runLast(lo, hi int) {
	m := &r.last
	work, twiddles := r.blockAt(m, lo)
	m.runLast[r.dir](r.dst, work, twiddles, r.dstStride, m.stride, &r.lastTable[lo], hi-lo)
}

// blockAt returns the addresses of block i of a merge's first leg, and of the twiddles for that block of every leg.
func (r *run) blockAt(m *merge, i int) (work, twiddles *float32) {
	offset := pointFloats * r.lanes * i
	return at(r.work, offset), &m.twiddles[offset*(m.radix-1)]
}

// inParallel runs all the passes on several threads. The early merges make many transforms, so each thread gets whole
// transforms. The later merges make too few, so each thread gets a share of the blocks of every transform. A size
// that is worth threads always has a merge before the last, since it is larger than any product of two radices.
//
// The threads' closures move r to the heap. r is a copy so that a transform on one thread allocates nothing.
func (r run) inParallel() {
	r.share(r.groups, parallel.Anywhere, r.runLeaf)
	early := r.lastEarlyMerge()
	r.share(r.merges[early].count, parallel.Anywhere, func(lo, hi int) { r.runMerges(early, lo, hi) })
	for later := early + 1; later < len(r.merges); later++ {
		m := &r.merges[later]
		r.share(m.blocks, parallel.Anywhere, func(lo, hi int) {
			work, twiddles := r.blockAt(m, lo)
			m.run(work, twiddles, m.stride, hi-lo, m.count)
		})
	}
	// The blocks of one row may overlap in the output, so they go to the same thread.
	r.share(r.last.blocks, r.rowBlocks, r.runLast)
}

// lastEarlyMerge returns the index in p.merges of the last merge that makes enough transforms for the threads to
// share. If none does, it returns that of the first merge.
func (p *passes) lastEarlyMerge() int {
	// The number of transforms is a choice. With fewer, the threads' shares are less even. With more, further merges
	// each go through all the data, in place of running depth first.
	const enoughPerThread = 4
	for level := len(p.merges) - 1; level > 0; level-- {
		if p.merges[level].count >= enoughPerThread*p.threads {
			return level
		}
	}
	return 0
}

// share has the threads call do on ranges that cover [0, n) and start at multiples of align.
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
