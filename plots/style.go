package plots

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// rgb returns the opaque colour 0xRRGGBB.
func rgb(v uint32) color.RGBA {
	return color.RGBA{R: uint8(v >> 16), G: uint8(v >> 8), B: uint8(v), A: 255}
}

// These are the neutral colours.
var (
	ink       = rgb(0x222222) // text
	grey      = rgb(0x777777) // axes and reference lines
	lightGrey = rgb(0xaaaaaa) // the shafts of arrows
	faint     = rgb(0xe6e6e6) // grid lines
)

// The sizes of text, in points.
const (
	titleSize    = 13
	subtitleSize = 11 // of a grid's panel, or an axis
	tickSize     = 10.5
	legendSize   = 10.5
	roofNameSize = 10  // of the label on a roofline plot's limit
	valueSize    = 9   // of a bar's value, or a point's label
	nodeSize     = 8.5 // of a node's label in a graph
)

// The widths of lines, in points.
const (
	curveWidth = 1.8
	roofWidth  = 1.2 // of a roofline plot's limits
	ruleWidth  = 1   // of reference lines
	thinWidth  = 0.6 // of grid lines and arrows
)

// textLift is how far text is raised, in points, so that it looks vertically centred on its anchor.
const textLift = 1

// valueDigits is the largest number of significant digits in the label of a bar, or of a scatter plot's band.
const valueDigits = 3

// fixedColours holds the colours that are kept from plot to plot: of variants, kernels and idle time. Apart from greys,
// they are from the palettes of Okabe and Ito and of Paul Tol, which were made for colour-blind readers. No plot
// colours by both variant and kernel, so a kernel may share a variant's colour.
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

// otherColours is Paul Tol's muted palette, which is also safe for colour-blind readers. Names that are not in
// fixedColours take these colours in order of appearance.
var otherColours = []color.RGBA{
	rgb(0x332288), rgb(0xcc6677), rgb(0xddcc77), rgb(0x117733), rgb(0x88ccee),
	rgb(0x882255), rgb(0x44aa99), rgb(0x999933), rgb(0xaa4499),
}

// dashes holds the dash patterns, as alternating lengths of strokes and gaps in points. They are solid, dashed,
// dotted and dash-dotted.
var dashes = [][]vg.Length{nil, {6, 3}, {1.5, 2.5}, {8, 3, 1.5, 3}}

// inkOn returns the text colour that reads best on a fill.
func inkOn(fill color.RGBA) color.Color {
	const dark = 125 // a fill is dark if its grey level, from 0 to 255, is below this
	level := color.GrayModel.Convert(fill).(color.Gray).Y
	if level < dark {
		return color.White
	}
	return ink
}

// textStyle returns the figures' style of text, with the given size and alignment.
func textStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color:   ink,
		XAlign:  x,
		YAlign:  y,
		Handler: plot.DefaultTextHandler,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
	}
}

// plainText returns a text style for uses in which the alignment does not matter, such as measuring.
func plainText(size vg.Length) text.Style { return textStyle(size, draw.XLeft, draw.YBottom) }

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
