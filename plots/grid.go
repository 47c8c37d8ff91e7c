package plots

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The gaps in a grid, in points.
const (
	gutter = 16 // between the columns of a grid
	rowGap = 8  // below each row
)

// A Grid arranges figures in rows and columns, under one title and one legend.
type Grid struct {
	Title   string
	Columns int // 1 to 3; 0 means 2, or 1 if there is only one figure
	Figures []Figure
}

func (g Grid) title() string { return g.Title }

// layout gives every figure a cell of the same width, and fills the rows from left to right.
func (g Grid) layout(l *legend, width vg.Length) (panel, error) {
	if len(g.Figures) == 0 {
		return panel{}, errEmpty
	}
	const (
		defaultColumns = 2
		mostColumns    = 3
	)
	if g.Columns < 0 || g.Columns > mostColumns {
		return panel{}, fmt.Errorf("%d columns do not fit: use 1 to %d", g.Columns, mostColumns)
	}
	columns := cmp.Or(g.Columns, min(defaultColumns, len(g.Figures)))
	pitch := (width + gutter) / vg.Length(columns) // from one column's left edge to the next
	cellWidth := pitch - gutter
	var rows []panel
	for figures := range slices.Chunk(g.Figures, columns) {
		var cells []panel
		for _, f := range figures {
			body, err := f.layout(l, cellWidth)
			if err != nil {
				return panel{}, fmt.Errorf("panel %q: %w", f.title(), err)
			}
			title := heading(f.title(), subtitleSize, cellWidth)
			cells = append(cells, topToBottom(title, body))
		}
		rows = append(rows, gridRow(cells, pitch))
	}
	return topToBottom(rows...), nil
}

// gridRow joins cells from left to right, with their left edges pitch apart.
func gridRow(cells []panel, pitch vg.Length) panel {
	var height vg.Length
	for _, cell := range cells {
		height = max(height, cell.height)
	}
	return panel{height: height + rowGap, draw: func(c draw.Canvas) {
		for _, cell := range cells {
			c.Max.X = c.Min.X + pitch - gutter
			cell.draw(c)
			c.Min.X += pitch
		}
	}}
}
