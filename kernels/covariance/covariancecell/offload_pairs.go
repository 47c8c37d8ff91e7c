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
	partners int             // of each item
	passes   []pass          // the same for every pair of items
	means    cellmodel.EA    // the items' means, a quadword each; only for Pearson's method
	band     gemmcell.Matrix // the results: a column per item, and a row per partner
}

// A pass lists the chunks of samples that are in a buffer together. The samples may not all fit, so each pair of
// items takes several passes. A Pearson pass has one chunk. A Kendall pass has the one or two chunks whose samples
// are compared with each other, and each of those takes half a buffer.
type pass []chunk

// newPairs allocates the results in main memory, and lists the passes.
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
			case i < j || !p.style.symmetric:
				passes = append(passes, pass{rows, columns})
			}
		}
	}
	return passes
}

// half returns the part of a buffer that holds a pass's ith chunk. A Pearson chunk starts at half 0, and may fill both.
func (p *pairs) half(buffer kit.Buffer, i int) kit.Buffer {
	halfBytes := p.length / 2 * kit.Double
	return buffer.Add(i * halfBytes)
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
		item, partner := i, j-i
		if partner >= p.partners { // j is too far after i, so i is among j's partners, wrapping round
			item, partner = j, i+p.items-j
		}
		return p.band.Column(item).Add(partner * kit.Double)
	})
}

// findMeans is an SPE's control code for Pearson's first stage.
func (p *pairs) findMeans(spe *cellmodel.SPE) {
	p.eachMean(spe, func(c *column) {
		c.mean.Put(p.meanAddress(c.item), kit.Quadword)
	})
}

// meanAddress returns the address of an item's mean in main memory.
func (p *pairs) meanAddress(item int) cellmodel.EA { return p.means.Add(item * kit.Quadword) }

// fetch starts the DMA that fills a buffer with an item's chunks for one pass, and for Pearson's method with its
// mean.
func (p *pairs) fetch(to kit.Buffer, item int, passChunks pass) {
	for i, c := range passChunks {
		from := p.data.Column(item).Add(c.offset())
		p.half(to, i).Get(from, c.bytes())
	}
	if p.pearson {
		p.mean(to).Get(p.meanAddress(item), kit.Quadword)
	}
}

// A pairWorker is one SPE's state while it sums pairs of items.
type pairWorker struct {
	*pairs
	spe  *cellmodel.SPE
	x    kit.Buffer   // holds the item
	ys   kit.Ring     // holds the item's partners in turn
	sums cellmodel.LS // a quadword for each partner of a strip
	out  kit.Buffer   // holds a strip's results while they are written out

	// step counts the partners of earlier passes, so that the two buffers of ys keep alternating. In fast mode, Repeat
	// skips some items, and step misses those. That does no harm, since the buffers are alike.
	step int
}

// newWorker allocates an SPE's buffers in its local store.
func (p *pairs) newWorker(spe *cellmodel.SPE) *pairWorker {
	const (
		itemTag         = 0
		firstPartnerTag = 1 // the two partner buffers use this tag and the next
		outTag          = 3
	)
	w := &pairWorker{pairs: p, spe: spe}
	w.x = kit.NewBuffer(spe, p.bufferBytes(), itemTag)
	w.ys = kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: p.bufferBytes(), FirstTag: firstPartnerTag})
	w.sums = spe.Alloc(p.strip * kit.Quadword)
	w.out = kit.NewBuffer(spe, p.strip*kit.Double, outTag)
	return w
}

// sumPairs is the control code with which an SPE computes the covariances of its share of the items. It takes each
// item's partners in strips: groups whose sums fit the local store together. For each strip it clears the sums,
// adds every pass to them, scales them, and writes them to p.band.
func (p *pairs) sumPairs(spe *cellmodel.SPE) {
	w := p.newWorker(spe)
	scale := 1.0
	if p.pearson {
		scale = 1 / float64(p.samples-1)
	}
	first, count := spe.Share(p.items)
	strips := chunks(p.partners, p.strip) // ranges of an item's partners
	for i := range spe.Repeat(count, 1) {
		item := first + i
		for _, strip := range strips {
			trips := kit.Pieces(strip.n, 2) // clearSums and finishSums take two sums at a time
			spe.Call(clearSums(), w.sums, trips)
			for _, passChunks := range p.passes {
				w.addPass(item, strip, passChunks)
			}
			w.out.Wait()
			spe.Call(finishSums(scale), w.out.LS, w.sums, trips)
			to := p.band.Column(item).Add(strip.offset())
			w.out.Put(to, strip.bytes())
		}
	}
}

// addPass adds the terms of one pass to the sums of an item with each partner in a strip.
func (w *pairWorker) addPass(item int, strip chunk, passChunks pass) {
	w.fetch(w.x, item, passChunks)
	fetchPartner := func(j int) {
		partner := (item + strip.first + j) % w.items
		w.fetch(w.ys.At(w.step+j), partner, passChunks)
	}
	for j := range kit.Prefetch(strip.n, 1, fetchPartner) {
		y := w.ys.At(w.step + j)
		w.spe.Wait(w.x.Tag, y.Tag)
		sum := w.sums + j*kit.Quadword
		if w.pearson {
			w.addPearson(w.spe, sum, w.x, y, passChunks)
		} else {
			w.addKendall(w.spe, sum, w.x, y, passChunks)
		}
	}
	w.step += strip.n
}

// addPearson adds the products of the deviations of a pass's samples to a sum.
func (p *pairs) addPearson(spe *cellmodel.SPE, sum cellmodel.LS, x, y kit.Buffer, passChunks pass) {
	routine := products(loop{style: p.style, n: passChunks[0].n})
	spe.Call(routine, sum, x.LS, p.mean(x).LS, y.LS, p.mean(y).LS)
}

// addKendall adds to sum the sign products from comparing each sample of the pass's first chunk with each sample of
// its second, or of the same chunk if it has only one. It cuts those comparisons into square tiles, and calls a routine
// for each tile.
func (p *pairs) addKendall(spe *cellmodel.SPE, sum cellmodel.LS, x, y kit.Buffer, passChunks pass) {
	// side is that of a tile, in samples. It is a choice: larger tiles need fewer calls, but save symmetric code less
	// work, because a tile on the diagonal is computed whole.
	const side = 256
	withItself := len(passChunks) == 1
	acrossHalf := 1 // the half of each buffer that has the columns' samples
	if withItself {
		acrossHalf = 0
	}
	down, across := passChunks[0], passChunks[acrossHalf] // the samples of the rows and of the columns
	acrossX, acrossY := p.half(x, acrossHalf).LS, p.half(y, acrossHalf).LS
	// Most tiles use the same routine as the previous tile, so keep that routine and skip the lookup.
	var routine *asm.Routine
	var routineTile tile
	for row := 0; row < down.n; row += side {
		firstColumn := 0
		if p.style.symmetric && withItself {
			firstColumn = row
		}
		for column := firstColumn; column < across.n; column += side {
			onDiagonal := withItself && column == row
			columns := min(side, across.n-column)
			t := tile{loop: loop{style: p.style, n: columns}, twice: p.style.symmetric && !onDiagonal}
			sameAsPrevious := t.n == routineTile.n && t.twice == routineTile.twice
			if routine == nil || !sameAsPrevious {
				routine = signProducts(t)
				routineTile = t
			}
			rowAt, columnAt := row*kit.Double, column*kit.Double
			rows := min(side, down.n-row)
			spe.Call(routine, sum, x.LS+rowAt, y.LS+rowAt, acrossX+columnAt, acrossY+columnAt, rows)
		}
	}
}
