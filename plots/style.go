package plots

import (
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func rgb(v uint32) color.RGBA { return color.RGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255} }

var (
	ink   = rgb(0x222222)
	grey  = rgb(0x777777)
	faint = rgb(0xe6e6e6)
)

// fixedColours gives each variant and each kernel one colour in every plot. They
// are from Okabe and Ito's palette and Paul Tol's, which colour-blind readers can
// tell apart. No plot colours by both, so a kernel may share a variant's colour.
var fixedColours = map[string]color.RGBA{
	"reference":     rgb(0xe69f00),
	"reference-gcc": rgb(0xd55e00),
	"simd":          rgb(0x56b4e9),
	"unroll5":       rgb(0xcc79a7),
	"unrolled":      rgb(0x0072b2),
	"tuned":         rgb(0x009e73),
	"fixed":         rgb(0x999933),
	"interleaved":   rgb(0xaa4499),
	"overlapped":    rgb(0x332288),
	"idle":          rgb(0xd4d4d4),

	"gemm":          rgb(0x332288),
	"fft":           rgb(0xcc6677),
	"dwt":           rgb(0x117733),
	"warp":          rgb(0xddcc77),
	"tdfir":         rgb(0x882255),
	"bic":           rgb(0x88ccee),
	"covariance":    rgb(0x661100),
	"rng":           rgb(0x999933),
	"option":        rgb(0xee7733),
	"cdo":           rgb(0xaa4499),
	"cellss":        rgb(0x44aa99),
	"gzip":          rgb(0x0077bb),
	"rc5":           rgb(0xcc3311),
	"creditmetrics": rgb(0x777777),
	"jpeg2000":      rgb(0x6699cc),
	"mpeg2":         rgb(0xee99aa),
	"peak":          rgb(0x222222),
}

// otherColours is Paul Tol's muted palette, also safe for colour-blind readers.
// Other names take its colours in order of appearance.
var otherColours = []color.RGBA{
	rgb(0x332288), rgb(0xcc6677), rgb(0xddcc77), rgb(0x117733), rgb(0x88ccee),
	rgb(0x882255), rgb(0x44aa99), rgb(0x999933), rgb(0xaa4499),
}

var dashes = [][]vg.Length{nil, {6, 3}, {1.5, 2.5}, {8, 3, 1.5, 3}}

// inkOn returns the text colour that reads best on a fill.
func inkOn(fill color.RGBA) color.Color {
	const dark = 125 // of 255
	if color.GrayModel.Convert(fill).(color.Gray).Y < dark {
		return color.White
	}
	return ink
}

func textStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: ink, XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
	}
}

// wrap breaks s between words so that its lines fit the width.
func wrap(s string, style text.Style, width vg.Length) string {
	var lines []string
	for _, word := range strings.Fields(s) {
		last := len(lines) - 1
		if last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

func box(x0, y0, x1, y1 vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}
}

func fillBox(c draw.Canvas, fill color.Color, r vg.Rectangle) {
	c.SetColor(fill)
	c.Fill(r.Path())
}

// A marker is a filled shape with an outline.
type marker struct {
	corners []vg.Point // around the origin; nil for a circle
	radius  vg.Length
	fill    color.Color
	outline color.Color
}

// polygon returns the corners of a regular polygon, or of a star if inner is
// not 1. The first corner lies turn full turns clockwise from the top.
func polygon(n int, outer, inner, turn float64) []vg.Point {
	corners := make([]vg.Point, n)
	for i := range corners {
		r := outer * math.Pow(inner, float64(i%2))
		sin, cos := math.Sincos(2 * math.Pi * (turn + float64(i)/float64(n)))
		corners[i] = vg.Point{X: vg.Length(r * sin), Y: vg.Length(r * cos)}
	}
	return corners
}

// shapes tell series apart without colour. The diamond is not among them: it
// always means a published value.
var (
	shapes = [][]vg.Point{
		nil,                         // a circle
		polygon(4, 1.25, 1, 0.125),  // a square
		polygon(3, 1.45, 1, 0),      // a triangle that points up
		polygon(3, 1.45, 1, 0.5),    // down
		polygon(10, 1.6, 0.5, 0),    // a star of five points
		polygon(3, 1.45, 1, 0.25),   // a triangle that points right
		polygon(8, 1.7, 0.4, 0.125), // a cross
		polygon(3, 1.45, 1, 0.75),   // a triangle that points left
		polygon(5, 1.2, 1, 0),       // a pentagon
		polygon(12, 1.5, 0.55, 0),   // a star of six points
	}
	diamond = polygon(4, 1.3, 1, 0)
)

func dot(shape int, fill color.Color) marker {
	return marker{shapes[shape%len(shapes)], 3.4, fill, color.White}
}

func published(outline color.Color) marker { return marker{diamond, 3, color.White, outline} }

// original is a hollow circle. It marks the authors' own code, run on the model.
func original(outline color.Color) marker { return marker{nil, 3.4, color.White, outline} }

func (m marker) draw(c draw.Canvas, at vg.Point) {
	var path vg.Path
	if m.corners == nil {
		at = snap(at)
		path.Move(at.Add(vg.Point{X: m.radius}))
		path.Arc(at, m.radius, 0, 2*math.Pi)
	} else {
		path.Move(at.Add(m.corners[0].Scale(m.radius)))
		for _, corner := range m.corners[1:] {
			path.Line(at.Add(corner.Scale(m.radius)))
		}
	}
	path.Close()
	c.SetColor(m.fill)
	c.Fill(path)
	outline := draw.LineStyle{Color: m.outline, Width: 1.2}
	if m.outline == color.White {
		outline.Width = 0.4
	}
	c.SetLineStyle(outline)
	c.Stroke(path)
}
