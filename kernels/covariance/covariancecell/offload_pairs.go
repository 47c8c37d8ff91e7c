package covariancecell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A pairs value is the offload that follows R's loops over the pairs of items. An SPE keeps one item in its local
// store and fetches that item's partners in turn, double-buffered.
//
// An item's partners are the item itself and the next items/2 items, wrapping round from the last item to the
// first. That covers every pair, and gives every item the same number of partners.
type pairs struct {
	*offload
	pearson  bool
	partners int
	passes   []pass
	means    cellmodel.EA    // the items' means, a quadword each; only for Pearson's method
	band     gemmcell.Matrix // the results: a column per item, and a row per partner
}

// A pass lists the chunks of samples that are in a buffer together. The samples may not all fit, so each pair of
// items takes several passes. A Pearson pass has one chunk. A Kendall pass has the one or two chunks whose samples
// are compared with each other, and each of those takes half a buffer.
type pass []chunk

func (o *offload) newPairs(chip *cellmodel.Chip) *pairs {
	p := &pairs{offload: o, pearson: o.problem.pearson, partners: o.items/2 + 1}
	p.band = gemmcell.NewMatrix(chip, p.partners, o.items)
	if !p.pearson {
		p.passes = p.kendallPasses()
		return p
	}
	p.means = chip.Alloc(o.items * kit.Quadword)
	for _, c := range chunks(o.samples, o.length) {
		p.passes = append(p.passes, pass{c})
	}
	return p
}

// kendallPasses pairs each chunk with itself and with the others. Symmetric code needs only one order of each pair.
func (p *pairs) kendallPasses() (passes []pass) {
	halves := chunks(p.samples, p.length/2)
	for i, rows := range halves {
		for j, columns := range halves {
			switch {
			case i == j:
				passes = append(passes, pass{rows})
			case i < j || !p.code.symmetric:
				passes = append(passes, pass{rows, columns})
			}
		}
	}
	return passes
}

// half returns the part of a buffer that holds a pass's ith chunk.
func (p *pairs) half(buffer kit.Buffer, i int) kit.Buffer {
	return buffer.Add(i * p.length / 2 * doubleBytes)
}

func (p *pairs) Run(ppe *cellmodel.PPE) kernels.Outcome {
	var region cellmodel.Region
	if p.pearson {
		region = ppe.Offload(p.spes, p.findMeans)
	}
	region = region.Then(ppe.Offload(p.spes, p.sumPairs))
	return kernels.Outcome{Region: region}
}

func (p *pairs) Get(chip *cellmodel.Chip) {
	p.getTriangle(chip, func(i, j int) cellmodel.EA {
		if j-i < p.partners {
			return p.band.Column(i).Add((j - i) * doubleBytes)
		}
		partner := i + p.items - j // i is among j's partners, counting round
		return p.band.Column(j).Add(partner * doubleBytes)
	})
}

// findMeans is an SPE's control code for Pearson's first stage.
func (p *pairs) findMeans(spe *cellmodel.SPE) {
	p.eachMean(spe, func(c *column) { c.mean.Put(p.means.Add(c.item*kit.Quadword), kit.Quadword) })
}

// fetch starts the DMA that fills a buffer with an item's chunks for one pass, and for Pearson's method with its
// mean.
func (p *pairs) fetch(to kit.Buffer, item int, samples pass) {
	for i, c := range samples {
		p.half(to, i).Get(p.data.Column(item).Add(c.offset()), c.bytes())
	}
	if p.pearson {
		p.mean(to).Get(p.means.Add(item*kit.Quadword), kit.Quadword)
	}
}

// sumPairs is the control code with which an SPE computes the covariances of its share of the items. It takes each
// item's partners in strips: groups whose sums fit the local store together. For each strip it clears the sums,
// adds every pass to them, scales them, and writes them to p.band.
func (p *pairs) sumPairs(spe *cellmodel.SPE) {
	const (
		itemTag         = 0
		firstPartnerTag = 1 // the two partner buffers use this tag and the next
		outTag          = 3
	)
	x := kit.NewBuffer(spe, p.bufferBytes(), itemTag)
	ys := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: p.bufferBytes(), FirstTag: firstPartnerTag})
	sums := spe.Alloc(p.strip * kit.Quadword) // two lanes for each partner
	out := kit.NewBuffer(spe, p.strip*doubleBytes, outTag)
	add := p.addKendall
	scale := 1.0
	if p.pearson {
		add = p.addPearson
		scale = 1 / float64(p.samples-1)
	}

	// step counts the partners of earlier passes, so that the two buffers of ys keep alternating. The buffers are
	// alike, so it does no harm that step misses the items that Repeat skips.
	step := 0
	addPass := func(item int, strip chunk, samples pass) {
		p.fetch(x, item, samples)
		fetchPartner := func(j int) {
			partner := (item + strip.first + j) % p.items
			p.fetch(ys.At(step+j), partner, samples)
		}
		for j := range kit.Prefetch(strip.n, 1, fetchPartner) {
			y := ys.At(step + j)
			spe.Wait(x.Tag, y.Tag)
			add(spe, sums+j*kit.Quadword, x, y, samples)
		}
		step += strip.n
	}

	first, count := spe.Share(p.items)
	strips := chunks(p.partners, p.strip)
	for i := range spe.Repeat(count, 1) {
		item := first + i
		for _, strip := range strips {
			trips := kit.Pieces(strip.n, 2) // clearSums and finishSums take two sums at a time
			spe.Call(clearSums(), sums, trips)
			for _, samples := range p.passes {
				addPass(item, strip, samples)
			}
			out.Wait()
			spe.Call(finishSums(scale), out.LS, sums, trips)
			out.Put(p.band.Column(item).Add(strip.offset()), strip.bytes())
		}
	}
}

// addPearson adds the products of the deviations of a pass's samples to a sum.
func (p *pairs) addPearson(spe *cellmodel.SPE, sum cellmodel.LS, x, y kit.Buffer, samples pass) {
	spe.Call(products(loop{code: p.code, n: samples[0].n}), sum, x.LS, p.mean(x).LS, y.LS, p.mean(y).LS)
}

// addKendall adds to sum the sign products from comparing each sample of the pass's first chunk with each sample of
// its last. It cuts those comparisons into square tiles, and calls a routine for each tile.
func (p *pairs) addKendall(spe *cellmodel.SPE, sum cellmodel.LS, x, y kit.Buffer, samples pass) {
	const side = 256                          // of a tile, in samples
	last := len(samples) - 1                  // 0 if the pass compares one chunk with itself
	down, across := samples[0], samples[last] // the samples of the rows and of the columns
	acrossX, acrossY := p.half(x, last).LS, p.half(y, last).LS
	withItself := last == 0
	// Most tiles use the same routine as the previous tile, so keep that routine and skip the lookup.
	var routine *asm.Routine
	var routineTile tile
	for row := 0; row < down.n; row += side {
		firstColumn := 0
		if p.code.symmetric && withItself {
			firstColumn = row
		}
		for column := firstColumn; column < across.n; column += side {
			onDiagonal := withItself && column == row
			columns := min(side, across.n-column)
			t := tile{loop: loop{code: p.code, n: columns}, twice: p.code.symmetric && !onDiagonal}
			if routine == nil || t.n != routineTile.n || t.twice != routineTile.twice {
				routine = signProducts(t)
				routineTile = t
			}
			rowAt, columnAt := row*doubleBytes, column*doubleBytes
			rows := min(side, down.n-row)
			spe.Call(routine, sum, x.LS+rowAt, y.LS+rowAt, acrossX+columnAt, acrossY+columnAt, rows)
		}
	}
}
