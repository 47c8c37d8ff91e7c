package covariancecell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

// A column is an item on its way through an SPE.
type column struct {
	buffer
	spe    *cellmodel.SPE
	item   int
	from   cellmodel.EA
	chunks []chunk
}

// sweep visits each chunk of the column, in the buffer. A column of one chunk is
// there already.
func (c *column) sweep(visit func(chunk)) {
	for _, part := range c.chunks {
		if len(c.chunks) > 1 {
			c.spe.Wait(c.tag)
			c.spe.GetAll(c.samples, c.from.Add(part.offset()), part.bytes(), c.tag)
		}
		c.spe.Wait(c.tag)
		visit(part)
	}
}

// eachMean finds the means of an SPE's share of the items, in R's two passes, and
// hands each on. A put from the column's buffer must use its tag.
func (p *problem) eachMean(spe *cellmodel.SPE, x gemmcell.Matrix, use func(*column)) {
	current, next, leaving := p.newBuffer(spe, 0), p.newBuffer(spe, 1), p.newBuffer(spe, 2)
	sum, code, parts := spe.Alloc(quad), p.codeFor(spe.Chip()), chunks(p.samples, p.length)
	first, items := spe.Share(p.items)
	prefetch := func(to buffer, i int) {
		if spe.Wait(to.tag); i < items && len(parts) == 1 {
			spe.GetAll(to.samples, x.Column(first+i), parts[0].bytes(), to.tag)
		}
	}
	prefetch(current, 0)
	for i := range items {
		prefetch(next, i+1)
		c := &column{current, spe, first + i, x.Column(first + i), parts}
		cellmodel.Store(spe, c.mean, []float64{0, 0})
		for range 2 {
			cellmodel.Store(spe, sum, []float64{0, 0})
			c.sweep(func(part chunk) { spe.Call(deviations(loop{code, part.n}), sum, c.samples, c.mean) })
			spe.Call(correctMean(p.samples), c.mean, sum)
		}
		use(c)
		current, next, leaving = next, leaving, current
	}
}

// planProduct is the tuned Pearson. It centres the data in place, scaled by
// 1/√(n-1), and the covariances are then gemm's XᵀX. That is done in a few
// panels of columns, each down to the diagonal, which saves most of a triangle.
func (p *problem) planProduct(chip *cellmodel.Chip, x gemmcell.Matrix) (runner, locator) {
	// gemm's blocks are up to 50 wide, so such a panel gives 16 SPEs whole ones.
	const leastPanel, mostPanels = 200, 6
	width := cellmodel.RoundUp(p.items/mostPanels+1, leastPanel)
	var plans []*gemmcell.Plan
	for _, panel := range chunks(p.items, width) {
		end := panel.first + panel.n
		plans = append(plans, gemmcell.Product{
			C: gemmcell.NewMatrix(chip, end, panel.n), A: x.Columns(0, end), B: x.Columns(panel.first, panel.n),
			Transposed: true, Variant: "tuned", SPEs: p.SPEs(),
		}.Plan(chip))
	}
	code, scale := p.codeFor(chip), 1/math.Sqrt(float64(p.samples-1))
	centreAll := func(spe *cellmodel.SPE) {
		p.eachMean(spe, x, func(c *column) {
			c.sweep(func(part chunk) {
				spe.Call(centre(scaled{loop{code, part.n}, scale}), c.samples, c.mean)
				spe.PutAll(c.samples, c.from.Add(part.offset()), part.bytes(), c.tag)
			})
		})
	}
	run := func(ppe *cellmodel.PPE) cellmodel.Region {
		region := ppe.Offload(p.SPEs(), centreAll)
		for _, plan := range plans {
			region = region.Then(gemmcell.Run(ppe, plan))
		}
		return region
	}
	return run, func(i, j int) cellmodel.EA { return plans[j/width].C.Column(j % width).Add(i * double) }
}
