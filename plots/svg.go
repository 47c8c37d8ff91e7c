package plots

import (
	"html"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// textFont matches the font that vgsvg repeats on every text element.
var textFont = regexp.MustCompile(`\s+style="font-family:[^"]*?;font-size`)

// WriteSVG writes f as a single svg element, which is valid both as a file and inside an HTML page. It embeds no
// font. Text is laid out for Liberation Sans, which has the same character widths as Arial and Helvetica.
func WriteSVG(w io.Writer, f Figure) error {
	p, err := page(f)
	if err != nil {
		return err
	}
	c := rounded{vgsvg.New(pageWidth, tenth(p.height))}
	p.draw(draw.New(c))
	var out strings.Builder
	if _, err := c.WriteTo(&out); err != nil {
		return err
	}
	// Drop the XML prologue, name the font once on the root element, and add a title for screen readers. vgsvg
	// always writes a root element, so both cuts succeed.
	_, svg, _ := strings.Cut(out.String(), "<svg ")
	attributes, body, _ := strings.Cut(svg, ">")
	root := `<svg role="img" font-family="Liberation Sans,Arial,Helvetica,sans-serif" ` + attributes + ">\n"
	title := "<title>" + html.EscapeString(f.title()) + "</title>"
	body = textFont.ReplaceAllString(body, ` style="font-size`)
	_, err = io.WriteString(w, root+title+body)
	return err
}

// rounded is an SVG canvas that rounds coordinates to a tenth of a point. Rounding shortens the file, and hides
// floating-point differences between processors.
type rounded struct{ *vgsvg.Canvas }

func (c rounded) Stroke(p vg.Path) { c.Canvas.Stroke(snapPath(p)) }
func (c rounded) Fill(p vg.Path)   { c.Canvas.Fill(snapPath(p)) }

func (c rounded) FillString(f font.Face, at vg.Point, s string) {
	c.Canvas.FillString(f, snap(at), s)
}

// snapPath returns a copy of p with every position and control point rounded by [tenth].
func snapPath(p vg.Path) vg.Path {
	p = slices.Clone(p)
	for i := range p {
		p[i].Pos = snap(p[i].Pos)
		p[i].Control = slices.Clone(p[i].Control)
		for j, control := range p[i].Control {
			p[i].Control[j] = snap(control)
		}
	}
	return p
}

// snap rounds both coordinates of p by [tenth].
func snap(p vg.Point) vg.Point { return vg.Point{X: tenth(p.X), Y: tenth(p.Y)} }

// tenth rounds v to a tenth of a point. Layouts often land exactly halfway between two tenths, where floating-point
// error would decide the direction. So the threshold for rounding up is slightly below halfway.
func tenth(v vg.Length) vg.Length {
	const overHalf = 0.501
	tenths := math.Floor(float64(v)*10 + overHalf)
	return vg.Length(tenths / 10)
}
