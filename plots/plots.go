// Package plots draws the report's figures with gonum/plot.
//
// A figure is a plain struct: [Bars], [Stack], [Lines], [Scatter], [Roofline],
// [Timeline], [Graph], or a [Grid] of these. [Save] writes it as SVG or PNG.
//
// All figures follow the same conventions. Modelled values are bars, lines or dots. Values from a paper are diamonds,
// and values of the authors' own code when run on the model are hollow circles. A series that is named after a
// variant or a kernel always has the same colour. The legend sits between the title and the data. Drawing the same
// struct always produces the same bytes.
//
// The figures are about the Cell processor, whose vector cores are called SPEs. A kernel is a benchmark, and a variant
// is one version of its code. A modelled value comes from running that code on a timing model of the processor. The
// authors are those of the paper that the kernel reproduces.
package plots

import (
	"errors"
	"fmt"
	"image/color"
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/cellbench/cellbench/internal/files"
)

// These lengths, like all on a page, are in typographic points (pt) of 1/72 inch. pageWidth is chosen so that a figure
// fills a README's column without scaling.
const (
	pageWidth   = 620
	margin      = 10
	chartHeight = 270
	titleGap    = 8 // below a title
)

// A Figure is a chart that can be drawn. Only this package's structs implement it.
type Figure interface {
	// layout checks the data, adds the figure's series to the legend, and returns a panel of the given width.
	layout(l *legend, width vg.Length) (panel, error)
	title() string
}

// A panel is a rectangular part of a page that is ready to draw, such as a title, a legend or a chart.
type panel struct {
	height vg.Length
	draw   func(draw.Canvas)
}

var errEmpty = errors.New("there is nothing to draw")

// Save writes f to a .svg or .png file. If it fails, it leaves no partial file.
func Save(path string, f Figure) error {
	if err := CheckName(path); err != nil {
		return err
	}
	write := WriteSVG
	if files.Extension(path) == ".png" {
		write = WritePNG
	}
	return files.Write(path, func(w io.Writer) error { return write(w, f) })
}

// CheckName returns an error if path does not end in .svg or .png, as Save requires. A command can call it before
// starting work that takes long.
func CheckName(path string) error {
	ext := files.Extension(path)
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

// page returns the complete image: the title, the legend and the figure, from top to bottom on a white background.
func page(f Figure) (panel, error) {
	const width = pageWidth - 2*margin
	var l legend
	body, err := f.layout(&l, width)
	if err != nil {
		return panel{}, fmt.Errorf("figure %q: %w", f.title(), err)
	}
	all := topToBottom(heading(f.title(), titleSize, width), l.panel(width), body)
	return panel{height: all.height + 2*margin, draw: func(c draw.Canvas) {
		fillBox(c, color.White, c.Rectangle)
		all.draw(draw.Crop(c, margin, -margin, margin, -margin))
	}}, nil
}

// topToBottom joins panels, each below the one before.
func topToBottom(panels ...panel) panel {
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

// heading returns a panel that shows title in the given font size, wrapped to the width. If the title is empty, the
// panel has no height.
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
