package covariancecell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/kit"
)

// doubleBytes is the size of a sample.
const doubleBytes = 8

// An offload is what the two designs share: R's loops over [pairs] of items, and
// the tuned Pearson's [product].
type offload struct {
	problem *problem
	blocking
	code           code
	items, samples int
	spes           int
	data           gemmcell.Matrix
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := &offload{
		problem:  p,
		blocking: blockingFor(&chip.Machine),
		code:     codeFor(p.Experiment),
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

// getTriangle fills the problem's output, given where each element with i <= j is.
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

// A column is an item on its way through an SPE.
type column struct {
	item   int
	from   cellmodel.EA
	chunks []chunk

	// These are parts of one buffer. They share its tag, so one wait covers a put from either.
	samples, mean kit.Buffer
}

// eachChunk visits each chunk of the column, in its buffer. A column of one chunk
// has been fetched already.
func (c *column) eachChunk(visit func(chunk)) {
	for _, part := range c.chunks {
		if len(c.chunks) > 1 {
			c.samples.Wait()
			c.samples.Get(c.from.Add(part.offset()), part.bytes())
		}
		c.samples.Wait()
		visit(part)
	}
}

// eachMean finds the means of an SPE's share of the items, in R's two passes, and
// hands each on. One buffer is worked on while one is filled and one is put.
func (o *offload) eachMean(spe *cellmodel.SPE, use func(*column)) {
	buffers := kit.NewRing(spe, kit.Buffers{Count: bufferCount, Bytes: o.bufferBytes()})
	sum := spe.Alloc(kit.Quadword)
	parts := chunks(o.samples, o.length)
	first, count := spe.Share(o.items)
	prefetch := func(i int) {
		buffers.At(i).Wait()
		if i < count && len(parts) == 1 {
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
		cellmodel.Store(spe, c.mean.LS, []float64{0, 0})
		for range 2 { // the second pass corrects the rounding of the first
			cellmodel.Store(spe, sum, []float64{0, 0})
			c.eachChunk(func(part chunk) {
				spe.Call(deviations(loop{code: o.code, n: part.n}), sum, c.samples.LS, c.mean.LS)
			})
			spe.Call(correctMean(o.samples), c.mean.LS, sum)
		}
		use(c)
	}
}
