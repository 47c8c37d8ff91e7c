package covariancecell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

// Sizes in bytes.
const (
	double = 8
	quad   = 16
)

// A blocking is the sizes of an SPE's buffers.
type blocking struct {
	length int // the samples in each of three buffers
	strip  int // the most sums that are held at once, an even number
}

// blockingFor returns the usual sizes, halved until they fit the machine's local store.
func blockingFor(m *machine.Machine) blocking {
	const routineRoom = 10 << 10 // bytes, with the means
	b := blocking{length: 8192, strip: 1024}
	for 3*b.length*double+b.strip*(quad+double)+routineRoom > cellmodel.UsableStore(m) {
		b.length /= 2
		b.strip /= 2
	}
	return b
}

// A plan returns what runs the kernel, and where element (i, j) then is, for i <= j.
type (
	runner  func(*cellmodel.PPE) cellmodel.Region
	locator func(i, j int) cellmodel.EA
)

// A chunk is a run of samples.
type chunk struct{ first, n int }

func (c chunk) offset() int { return c.first * double }
func (c chunk) bytes() int  { return cellmodel.RoundUp(c.n*double, quad) }

// chunks cuts n samples into runs of a length, but for the last.
func chunks(n, length int) (list []chunk) {
	for first := 0; first < n; first += length {
		list = append(list, chunk{first, min(length, n-first)})
	}
	return list
}

// A pass is the samples that one visit to every pair of items needs: one chunk
// for Pearson, and for Kendall the two whose samples are compared.
type pass []chunk

// pairs is the offload of R's loops, with no blocking. An SPE keeps one item and
// streams its partners past it, double-buffered.
//
// An item's partners are itself and the next items/2, counting round from the
// last to the first. That covers a triangle with rows of equal length.
type pairs struct {
	*problem
	code
	data     gemmcell.Matrix
	means    cellmodel.EA    // a quadword an item; Pearson's only
	band     gemmcell.Matrix // a column an item, and a row a partner
	passes   []pass
	partners int
}

func (p *problem) planPairs(chip *cellmodel.Chip, x gemmcell.Matrix) (runner, locator) {
	o := &pairs{problem: p, code: p.codeFor(chip), data: x, partners: p.items/2 + 1}
	o.band = gemmcell.NewMatrix(chip, o.partners, p.items)
	if p.pearson {
		o.means = chip.Alloc(p.items * quad)
		for _, c := range chunks(p.samples, p.length) {
			o.passes = append(o.passes, pass{c})
		}
	} else {
		o.passes = o.kendallPasses()
	}
	run := func(ppe *cellmodel.PPE) (region cellmodel.Region) {
		if p.pearson {
			region = ppe.Offload(p.SPEs(), o.findMeans)
		}
		return region.Then(ppe.Offload(p.SPEs(), o.sumPairs))
	}
	return run, func(i, j int) cellmodel.EA {
		if j-i < o.partners {
			return o.band.Column(i).Add((j - i) * double)
		}
		return o.band.Column(j).Add((i + p.items - j) * double)
	}
}

// kendallPasses pairs each chunk with itself and with the others.
func (o *pairs) kendallPasses() (passes []pass) {
	halves := chunks(o.samples, o.length/2)
	for i, rows := range halves {
		for j, cols := range halves {
			switch {
			case i == j:
				passes = append(passes, pass{rows})
			case i < j || !o.symmetric:
				passes = append(passes, pass{rows, cols})
			}
		}
	}
	return passes
}

func (o *pairs) findMeans(spe *cellmodel.SPE) {
	o.eachMean(spe, o.data, func(c *column) {
		spe.Put(c.mean, o.means.Add(c.item*quad), quad, c.tag)
	})
}

// A buffer holds one item's samples for a pass, and its mean.
type buffer struct {
	samples, mean int
	half          int
	tag           cellmodel.Tag
}

func (b blocking) newBuffer(spe *cellmodel.SPE, tag cellmodel.Tag) buffer {
	return buffer{spe.Alloc(b.length * double), spe.Alloc(quad), b.length / 2 * double, tag}
}

// chunk returns the address of one of a pass's chunks.
func (b buffer) chunk(i int) int { return b.samples + i*b.half }

func (o *pairs) fetch(spe *cellmodel.SPE, to buffer, item int, samples pass) {
	for i, c := range samples {
		spe.GetAll(to.chunk(i), o.data.Column(item).Add(c.offset()), c.bytes(), to.tag)
	}
	if o.pearson {
		spe.Get(to.mean, o.means.Add(item*quad), quad, to.tag)
	}
}

func (o *pairs) sumPairs(spe *cellmodel.SPE) {
	const putTag = 3
	x, y, next := o.newBuffer(spe, 0), o.newBuffer(spe, 1), o.newBuffer(spe, 2)
	sums, out := spe.Alloc(o.strip*quad), spe.Alloc(o.strip*double)
	add, scale := o.addKendall, 1.0
	if o.pearson {
		add, scale = o.addPearson, 1/float64(o.samples-1)
	}
	// visit adds one pass's terms for an item and partner j of a strip.
	visit := func(item int, strip chunk, samples pass, j int) {
		if j == 0 {
			o.fetch(spe, x, item, samples)
			o.fetch(spe, y, (item+strip.first)%o.items, samples)
		}
		if j+1 < strip.n {
			o.fetch(spe, next, (item+strip.first+j+1)%o.items, samples)
		}
		spe.Wait(x.tag, y.tag)
		add(spe, sums+j*quad, x, y, samples)
		y, next = next, y
	}
	begin := func(strip chunk) { spe.Call(clearSums(), sums, strip.bytes()/quad) }
	finish := func(item int, strip chunk) {
		spe.Wait(putTag)
		spe.Call(finishSums(scale), out, sums, strip.bytes()/quad)
		spe.Put(out, o.band.Column(item).Add(strip.offset()), strip.bytes(), putTag)
	}
	first, items := spe.Share(o.items)
	strips := chunks(o.partners, o.strip)
	for i := range spe.Repeat(items, 1) {
		item := first + i
		for _, strip := range strips {
			begin(strip)
			for _, samples := range o.passes {
				for j := range strip.n {
					visit(item, strip, samples, j)
				}
			}
			finish(item, strip)
		}
	}
}

func (o *pairs) addPearson(spe *cellmodel.SPE, sum int, x, y buffer, samples pass) {
	spe.Call(products(loop{o.code, samples[0].n}), sum, x.samples, x.mean, y.samples, y.mean)
}

// addKendall compares the pass's first chunk with its last, a tile at a time.
func (o *pairs) addKendall(spe *cellmodel.SPE, sum int, x, y buffer, samples pass) {
	const side = 256
	last := len(samples) - 1
	down, across := samples[0], samples[last]
	var routine *asm.Routine
	var current tile // the routine's
	for row := 0; row < down.n; row += side {
		firstColumn := 0
		if o.symmetric && last == 0 {
			firstColumn = row
		}
		for column := firstColumn; column < across.n; column += side {
			twice := o.symmetric && (last > 0 || column > row)
			if t := (tile{loop{o.code, min(side, across.n-column)}, twice}); routine == nil || t != current {
				routine, current = signProducts(t), t
			}
			rowAt, columnAt := row*double, column*double
			spe.Call(routine, sum, x.samples+rowAt, y.samples+rowAt,
				x.chunk(last)+columnAt, y.chunk(last)+columnAt, min(side, down.n-row))
		}
	}
}
