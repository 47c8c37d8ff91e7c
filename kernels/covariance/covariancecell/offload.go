package covariancecell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/kit"
)

// double is the size of a sample, in bytes.
const double = 8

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

// A blocking is the sizes of an SPE's buffers. Each of three holds some of one
// item's samples, and then that item's mean.
type blocking struct {
	length int // the samples in a buffer
	strip  int // the most sums that are held at once, an even number
}

// blockingFor returns the usual sizes, halved until they fit the machine's local store.
func blockingFor(m *machine.Machine) blocking {
	const routineRoom = 10 << 10 // bytes
	b := blocking{length: 8192, strip: 1024}
	for b.storeBytes()+routineRoom > cellmodel.UsableStore(m) {
		b.length /= 2
		b.strip /= 2
	}
	return b
}

func (b blocking) bufferBytes() int { return b.length*double + kit.Quadword }

// storeBytes is the size of the three buffers, and of a strip's sums and results.
func (b blocking) storeBytes() int { return 3*b.bufferBytes() + b.strip*(kit.Quadword+double) }

// mean returns the part of a buffer that holds the mean, in both lanes.
func (b blocking) mean(buffer kit.Buffer) kit.Buffer { return buffer.Add(b.length * double) }

// A chunk is a run of samples, or of other doubles.
type chunk struct{ first, n int }

func (c chunk) offset() int { return c.first * double }
func (c chunk) bytes() int  { return cellmodel.RoundUp(c.n*double, kit.Quadword) }

// chunks cuts n doubles into runs of a length, but for the last.
func chunks(n, length int) (list []chunk) {
	for first := 0; first < n; first += length {
		list = append(list, chunk{first, min(length, n-first)})
	}
	return list
}

// A column is an item on its way through an SPE.
type column struct {
	item   int
	from   cellmodel.EA
	chunks []chunk

	samples, mean kit.Buffer // with one tag, which a put from either must use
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
	buffers := kit.NewRing(spe, kit.Buffers{Count: 3, Bytes: o.bufferBytes()})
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
		for range 2 {
			cellmodel.Store(spe, sum, []float64{0, 0})
			c.eachChunk(func(part chunk) {
				spe.Call(deviations(loop{o.code, part.n}), sum, c.samples.LS, c.mean.LS)
			})
			spe.Call(correctMean(o.samples), c.mean.LS, sum)
		}
		use(c)
	}
}
