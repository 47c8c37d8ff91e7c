package covariancecell

import (
	"iter"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

const (
	double, quad = 8, 16 // bytes
	// bufferLength is the doubles in each of an SPE's three big buffers.
	bufferLength = 8192
)

// maxStrip is the most sums that an SPE holds at once, an even number.
var maxStrip = 1024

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

// alike yields steps that take equal times, but for the last, so that fast mode can
// skip some of a long list.
func alike[Step any](spe *cellmodel.SPE, steps []Step) iter.Seq[Step] {
	const few = 8 // measuring would take them all
	if len(steps) <= few {
		return slices.Values(steps)
	}
	return func(yield func(Step) bool) {
		for i := range spe.Repeat(len(steps), 1) {
			if !yield(steps[i]) {
				return
			}
		}
	}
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
	passes   [][]pass        // in groups that are alike
	partners int
}

func (p *problem) planPairs(chip *cellmodel.Chip, x gemmcell.Matrix) (runner, locator) {
	o := &pairs{problem: p, code: p.codeFor(chip), data: x, partners: p.items/2 + 1}
	o.band = gemmcell.NewMatrix(chip, o.partners, p.items)
	if p.pearson {
		o.means = chip.Alloc(p.items * quad)
		// The passes are nearly equal, so that any one can stand for the others.
		count := (p.samples-1)/bufferLength + 1
		var passes []pass
		for _, c := range chunks(p.samples, cellmodel.RoundUp((p.samples-1)/count+1, cellmodel.Line/double)) {
			passes = append(passes, pass{c})
		}
		o.passes = [][]pass{passes}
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
func (o *pairs) kendallPasses() [][]pass {
	groups, halves := map[[3]int][]pass{}, chunks(o.samples, bufferLength/2)
	for i, rows := range halves {
		for j, cols := range halves {
			samples := pass{rows, cols}
			if i == j {
				samples = samples[:1]
			}
			if kind := [...]int{len(samples), rows.n, cols.n}; i <= j || !o.symmetric {
				groups[kind] = append(groups[kind], samples)
			}
		}
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []pass) int {
		return slices.CompareFunc(a[0], b[0], func(x, y chunk) int { return x.first - y.first })
	})
}

func (o *pairs) findMeans(spe *cellmodel.SPE) {
	o.eachMean(spe, o.data, func(c *column) {
		spe.Put(c.mean, o.means.Add(c.item*quad), quad, c.tag)
	})
}

// A buffer holds one item's samples for a pass, and its mean.
type buffer struct {
	samples, mean int
	tag           cellmodel.Tag
}

func newBuffer(spe *cellmodel.SPE, tag cellmodel.Tag) buffer {
	return buffer{spe.Alloc(bufferLength * double), spe.Alloc(quad), tag}
}

// chunk returns the address of one of a pass's chunks.
func (b buffer) chunk(i int) int { return b.samples + i*bufferLength/2*double }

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
	x, y, next := newBuffer(spe, 0), newBuffer(spe, 1), newBuffer(spe, 2)
	sums, out := spe.Alloc(maxStrip*quad), spe.Alloc(maxStrip*double)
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
	strips := chunks(o.partners, maxStrip)
	if o.drifts(spe.Chip()) {
		passes := o.passes[0]
		each := o.partners * len(passes)
		for step := range spe.Repeat(items*each, 1) {
			item, strip := first+step/each, strips[step%each/len(passes)/maxStrip]
			n := step%each - strip.first*len(passes) // within the strip
			if n == 0 {
				begin(strip)
			}
			if visit(item, strip, passes[n/strip.n], n%strip.n); n == strip.n*len(passes)-1 {
				finish(item, strip)
			}
		}
		return
	}
	for i := range spe.Repeat(items, 1) {
		for _, strip := range strips {
			begin(strip)
			for _, group := range o.passes {
				for samples := range alike(spe, group) {
					for j := range spe.Repeat(strip.n, 1) {
						visit(first+i, strip, samples, j)
					}
				}
			}
			finish(first+i, strip)
		}
	}
}

// drifts reports whether to count an SPE's pairs in one loop, which is the same work.
// SPEs on two chips go at two paces and start their items at scattered times, and fast
// mode measures an inner loop afresh at every start. One loop spares that, but skips
// the starts too, so they must be a small part of the time.
func (o *pairs) drifts(chip *cellmodel.Chip) bool {
	const pairs, samples = 256, 1024 // to a start, and to a pair, at least
	return o.SPEs() > chip.Machine.SPEsPerChip && o.partners >= pairs && o.samples >= samples && len(o.passes) == 1
}

func (o *pairs) addPearson(spe *cellmodel.SPE, sum int, x, y buffer, samples pass) {
	spe.Call(products(loop{o.code, samples[0].n}), sum, x.samples, x.mean, y.samples, y.mean)
}

// addKendall compares the pass's first chunk with its last, a tile at a time.
func (o *pairs) addKendall(spe *cellmodel.SPE, sum int, x, y buffer, samples pass) {
	const side = 256
	last := len(samples) - 1
	across := chunks(samples[last].n, side)
	for i, rows := range chunks(samples[0].n, side) {
		for j, cols := range across {
			if o.symmetric && last == 0 && j < i {
				continue
			}
			t := tile{loop{o.code, cols.n}, o.symmetric && (last > 0 || j > i)}
			spe.Call(signProducts(t), sum, x.samples+rows.offset(), y.samples+rows.offset(), x.chunk(last)+cols.offset(), y.chunk(last)+cols.offset(), rows.n)
		}
	}
}
