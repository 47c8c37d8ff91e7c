package covariancecell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An offload holds what the two ways of running on the Cell share. [pairs] follows R's loops over the pairs of
// items, and [product] is the tuned variant of Pearson's method.
type offload struct {
	problem *problem
	blocking
	style          style
	items, samples int // the data's columns and rows; an item is a variable, and a sample is one observation of it
	spes           int
	data           gemmcell.Matrix // in main memory, with a column for each item
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := &offload{
		problem:  p,
		blocking: blockingFor(&chip.Machine),
		style:    styleFor(p.Experiment),
		items:    p.items,
		samples:  p.samples,
		spes:     p.SPEs(),
		data:     gemmcell.NewMatrix(chip, p.samples, p.items),
	}
	if p.pearson && p.Variant() == "tuned" {
		return o.newProduct(chip), nil
	}
	return o.newPairs(chip), nil
}

func (o *offload) Put(chip *cellmodel.Chip) { o.data.Put(chip, o.problem.x) }

// getTriangle fills the problem's output from the chip's memory. element returns the address of element (i, j), for
// i <= j.
func (o *offload) getTriangle(chip *cellmodel.Chip, element func(i, j int) cellmodel.EA) {
	c := gemm.New(o.items, o.items)
	for j := range o.items {
		for i := range j + 1 {
			cellmodel.Get(chip, element(i, j), c.Col(j)[i:i+1])
			c.Set(j, i, c.At(i, j))
		}
	}
	o.problem.c = c
}

// A column is the item that an SPE is working on.
type column struct {
	item   int
	from   cellmodel.EA // the address of the item's samples in main memory
	chunks []chunk      // the parts of the samples that the buffer holds in turn

	// samples and mean are parts of one buffer. They share the buffer's DMA tag, so one wait covers a transfer from
	// either.
	samples, mean kit.Buffer
}

// eachChunk fetches each chunk of the column into c.samples in turn, and calls visit. If the column has only one
// chunk, the caller must already have started to fetch it.
func (c *column) eachChunk(visit func(chunk)) {
	prefetched := len(c.chunks) == 1
	for _, part := range c.chunks {
		if !prefetched {
			c.samples.Wait() // visit may have started to write the previous chunk out
			c.samples.Get(c.from.Add(part.offset()), part.bytes())
		}
		c.samples.Wait()
		visit(part)
	}
}

// eachMean computes the mean of each item in an SPE's share, in R's two passes, and then calls use with that item.
// It rotates three buffers: while the SPE works on one, a second is being filled and a third is being written out.
// Items that do not fit a buffer are not prefetched, and each pass fetches them a chunk at a time.
func (o *offload) eachMean(spe *cellmodel.SPE, use func(*column)) {
	buffers := kit.NewRing(spe, kit.Buffers{Count: bufferCount, Bytes: o.bufferBytes()})
	sum := spe.Alloc(kit.Quadword)
	parts := chunks(o.samples, o.length)
	itemFits := len(parts) == 1
	first, count := spe.Share(o.items)
	// Unlike kit.Prefetch, this loop also calls prefetch one step past the last item. That call only waits, but the
	// wait is part of the modelled time.
	prefetch := func(i int) {
		buffers.At(i).Wait() // for the buffer's previous item to be written out
		if i < count && itemFits {
			buffers.At(i).Get(o.data.Column(first+i), parts[0].bytes())
		}
	}
	prefetch(0)
	for i := range count {
		prefetch(i + 1)
		c := &column{
			item:    first + i,
			from:    o.data.Column(first + i),
			chunks:  parts,
			samples: buffers.At(i),
			mean:    o.mean(buffers.At(i)),
		}
		o.findMean(spe, c, sum)
		use(c)
	}
}

// findMean stores a column's mean in c.mean. The mean starts at zero, and each pass adds the samples' average
// deviation from it. sum is the address of a quadword of scratch space.
func (o *offload) findMean(spe *cellmodel.SPE, c *column, sum cellmodel.LS) {
	const passes = 2 // the second corrects the rounding of the first
	zeroQuadword := []float64{0, 0}
	cellmodel.Store(spe, c.mean.LS, zeroQuadword)
	for range passes {
		cellmodel.Store(spe, sum, zeroQuadword)
		c.eachChunk(func(part chunk) {
			routine := deviations(loop{style: o.style, n: part.n})
			spe.Call(routine, sum, c.samples.LS, c.mean.LS)
		})
		spe.Call(correctMean(o.samples), c.mean.LS, sum)
	}
}
