// Package plots draws the report's figures with gonum/plot.
//
// A figure is a plain struct: [Bars], [Stack], [Lines], [Scatter], [Roofline],
// [Timeline], [Graph], or a [Grid] of these. [Save] writes it as SVG or PNG.
//
// All figures share their conventions. Modelled values are bars, lines or dots,
// and published ones are diamonds on top. Hollow circles are the authors' own
// code, run on the model. A series named after a variant or a kernel always has
// the same colour. The legend sits between the title and the data. The same
// struct always gives the same bytes.
package plots

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/cellbench/cellbench/internal/files"
)

// Lengths are in points. The width fills a README's column without scaling.
const (
	pageWidth   = 620
	margin      = 10
	chartHeight = 270
	gutter      = 16 // between the columns of a grid
	titleGap    = 8  // below a title
)

// A Figure is one of this package's structs.
type Figure interface {
	// layout checks the data and enters the figure's series in the legend.
	layout(l *legend, width vg.Length) (panel, error)
	title() string
}

// A panel is a figure that is ready to draw, without its title and legend.
type panel struct {
	height vg.Length
	draw   func(draw.Canvas)
}

var errEmpty = errors.New("there is nothing to draw")

// Save writes f to a .svg or .png file, whole or not at all.
func Save(path string, f Figure) error {
	if err := CheckName(path); err != nil {
		return err
	}
	write := WriteSVG
	if strings.EqualFold(filepath.Ext(path), ".png") {
		write = WritePNG
	}
	return files.Write(path, func(w io.Writer) error { return write(w, f) })
}

// CheckName refuses a file name that Save would refuse, so that a command can
// do so before its work.
func CheckName(path string) error {
	ext := strings.ToLower(filepath.Ext(path))
	if ext != ".svg" && ext != ".png" {
		return fmt.Errorf("cannot tell the format of the figure %s: end its name in .svg or .png", path)
	}
	return nil
}

// WritePNG writes f as a PNG image, at 144 dots per inch.
func WritePNG(w io.Writer, f Figure) error {
	p, err := page(f)
	if err != nil {
		return err
	}
	const dotsPerInch = 144
	c := vgimg.NewWith(vgimg.UseWH(pageWidth, p.height), vgimg.UseDPI(dotsPerInch))
	p.draw(draw.New(c))
	_, err = vgimg.PngCanvas{Canvas: c}.WriteTo(w)
	return err
}

// page stacks the title, the legend and the figure on a white background.
func page(f Figure) (panel, error) {
	const width = pageWidth - 2*margin
	var l legend
	body, err := f.layout(&l, width)
	if err != nil {
		return panel{}, fmt.Errorf("figure %q: %w", f.title(), err)
	}
	all := column(heading(f.title(), titleSize, width), l.panel(width), body)
	return panel{height: all.height + 2*margin, draw: func(c draw.Canvas) {
		fillBox(c, color.White, c.Rectangle)
		all.draw(draw.Crop(c, margin, -margin, margin, -margin))
	}}, nil
}

// column joins panels from top to bottom.
func column(panels ...panel) panel {
	var height vg.Length
	for _, p := range panels {
		height += p.height
	}
	return panel{height: height, draw: func(c draw.Canvas) {
		for _, p := range panels {
			c.Min.Y = c.Max.Y - p.height
			p.draw(c)
			c.Max.Y = c.Min.Y
		}
	}}
}

// heading wraps a title to the width. An empty one takes no room.
func heading(title string, size, width vg.Length) panel {
	style := textStyle(size, draw.XLeft, draw.YTop)
	lines := wrap(title, style, width)
	var height vg.Length
	if title != "" {
		height = style.Height(lines) + titleGap
	}
	return panel{height: height, draw: func(c draw.Canvas) {
		c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y}, lines)
	}}
}

// A Grid sets figures side by side, under one title and one legend.
type Grid struct {
	Title   string
	Columns int // 1 to 3; 0 means 2
	Figures []Figure
}

func (g Grid) title() string { return g.Title }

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
	pitch := (width + gutter) / vg.Length(columns)
	var rows []panel
	for figures := range slices.Chunk(g.Figures, columns) {
		var cells []panel
		var height vg.Length
		for _, f := range figures {
			body, err := f.layout(l, pitch-gutter)
			if err != nil {
				return panel{}, fmt.Errorf("panel %q: %w", f.title(), err)
			}
			cell := column(heading(f.title(), subtitleSize, pitch-gutter), body)
			cells = append(cells, cell)
			height = max(height, cell.height)
		}
		rows = append(rows, panel{height: height + gutter/2, draw: func(c draw.Canvas) {
			for _, cell := range cells {
				c.Max.X = c.Min.X + pitch - gutter
				cell.draw(c)
				c.Min.X += pitch
			}
		}})
	}
	return column(rows...), nil
}
