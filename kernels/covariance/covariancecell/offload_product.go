package covariancecell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A product is the offload for the tuned variant of Pearson's method. It centres the data X in place and scales it
// by 1/√(samples-1), so that the covariances are XᵀX, which package gemmcell computes. The result is cut into a few
// panels of columns, and each panel is computed only down to the diagonal. That skips most of the lower triangle.
type product struct {
	*offload
	width  int              // the columns in every panel but the last
	panels []*gemmcell.Plan // the matrix product that computes each panel, from left to right
}

// newProduct plans the product for each panel, and allocates the panel in main memory.
func (o *offload) newProduct(chip *cellmodel.Chip) *product {
	const (
		// The width is a multiple of this. In the usual local store, package gemmcell gives an SPE blocks of up to 50
		// by 50 results. A square of 200 by 200 thus has a whole block for each of 16 SPEs.
		widthStep = 200
		// A choice: more panels skip more of the lower triangle, but each is another offload. Six equal panels compute
		// 7/12 of the square.
		mostPanels = 6
	)
	enough := o.items/mostPanels + 1 // a width at which mostPanels cover the items
	p := &product{offload: o, width: cellmodel.RoundUp(enough, widthStep)}
	for _, columns := range chunks(o.items, p.width) {
		end := columns.first + columns.n // also the panel's height, since it stops at the diagonal
		toDiagonal := gemmcell.Product{
			C:          gemmcell.NewMatrix(chip, end, columns.n),
			A:          o.data.Columns(0, end),
			B:          o.data.Columns(columns.first, columns.n),
			Transposed: true,
			Variant:    "tuned",
			SPEs:       o.spes,
		}
		p.panels = append(p.panels, toDiagonal.Plan(chip))
	}
	return p
}

func (p *product) Run(ppe *cellmodel.PPE) kernels.Outcome {
	region := ppe.Offload(p.spes, p.centreColumns)
	for _, panel := range p.panels {
		region = region.Then(gemmcell.Run(ppe, panel))
	}
	return kernels.Outcome{Region: region}
}

// centreColumns is the control code with which an SPE centres and scales its share of the items.
func (p *product) centreColumns(spe *cellmodel.SPE) {
	scale := 1 / math.Sqrt(float64(p.samples-1))
	p.eachMean(spe, func(c *column) {
		c.eachChunk(func(part chunk) {
			overPart := loop{style: p.style, n: part.n}
			routine := centre(scaledLoop{loop: overPart, scale: scale})
			spe.Call(routine, c.samples.LS, c.mean.LS)
			c.samples.Put(c.from.Add(part.offset()), part.bytes())
		})
	})
}

func (p *product) Get(chip *cellmodel.Chip) {
	p.getTriangle(chip, func(i, j int) cellmodel.EA {
		panel := p.panels[j/p.width]
		columnStart := panel.C.Column(j % p.width)
		return columnStart.Add(i * kit.Double)
	})
}
