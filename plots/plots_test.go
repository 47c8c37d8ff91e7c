package plots

import (
	"bytes"
	"encoding/xml"
	"flag"
	"fmt"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/testenv"
)

var gallery = flag.String("gallery", "", "write a figure of each kind to this `folder`, to look at")

// samples returns a figure of each kind, with invented numbers.
func samples() map[string]Figure {
	variants := []string{"reference", "simd", "unroll5", "unrolled", "tuned"}
	seconds := Axis{Label: "Time", Unit: "s"}
	rate := Axis{Label: "Rate", Unit: "flop/s"}
	bars := Bars{
		Title: `Bars <b> & "quotes"`, XLabel: "SPEs", Y: seconds,
		Groups: []string{"1", "2", "4", "6"},
		Levels: []Level{{"Pentium 4", 0.7}},
	}
	lines := Lines{
		Title: "Scaling", X: Axis{Label: "SPEs"}, Y: rate,
		Guides: []Guide{{"ideal", []XY{{1, 5e9}, {8, 40e9}}}},
		Levels: []Level{{"memory bound", 33e9}},
	}
	sizes := Lines{Title: "Sizes", X: Axis{Label: "Points", Scale: Log2}, Y: Axis{Label: "Time", Unit: "s", Scale: Log}}
	stack := Stack{
		Title: "Cycles by cause", X: Axis{Label: "Cycles"}, Share: true,
		Parts: []string{
			"dual issue", "single issue", "dependency", "DP stall", "branch", "DMA wait", "channel wait", "idle",
		},
	}
	scatter := Scatter{
		Title: "Modelled against published", X: Axis{Label: "Published", Scale: Log}, Y: Axis{Label: "Modelled"},
		Diagonal: "equal", Band: 0.1,
	}
	roof := Roofline{
		Title: "Roofline", X: Axis{Label: "Intensity", Unit: "flop/B"}, Y: rate,
		Peaks:      []Level{{"single precision", 204.8e9}, {"double precision", 14.6e9}},
		Bandwidths: []Level{{"XDR, 25.6 GB/s", 25.6e9}, {"EIB", 204.8e9}},
	}
	for i, name := range variants {
		v := float64(i + 1)
		s := Series{Name: name, Values: []float64{0.9 / v, 0.46 / v, 0.24 / v, 0.17 / v}}
		c := Curve{Name: name, Points: []XY{{1, v * 1e9}, {2, v * 1.9e9}, {4, v * 3.6e9}, {6, v * 5e9}, {8, v * 6e9}}}
		if name != "tuned" {
			s.Published = []float64{0.93 / v, 0.44 / v, 0, 0.18 / v}
			c.Published = []XY{{1, v * 1.02e9}, {8, v * 6.2e9}}
		} else {
			s.Original = []float64{0.2, 0, 0, 0.04}
			c.Original = []XY{{1, 4e9}, {8, 27e9}}
		}
		bars.Series = append(bars.Series, s)
		lines.Curves = append(lines.Curves, c)
		sizes.Curves = append(sizes.Curves, Curve{
			Name: name + ", inverse", Colour: name,
			Points: []XY{{512, 1e-5 / v}, {4096, 1e-4 / v}, {1 << 20, 0.04 / v}},
		})
		stack.Rows = append(stack.Rows, Row{name, []float64{v * v, 9, 30 / v, 20, 10 / v, v, 1, 3}})
		for k, kernel := range []string{"gemm", "fft", "dwt", "warp", "tdfir"} {
			x := math.Pow(3.3, float64(k)) / 4
			p := Point{X: x, Y: min(x*25e9, 200e9) * v * v / 30, Colour: name, Shape: kernel}
			if name == "tuned" {
				p.Label = kernel
			}
			roof.Points = append(roof.Points, p)
			scatter.Points = append(scatter.Points, Point{x * v, x * v * (0.85 + v/18), p.Label, kernel, kernel})
		}
	}
	timeline := Timeline{Title: "Timeline", X: seconds}
	for i := range 4 {
		lane := Lane{Name: fmt.Sprint("SPE ", i)}
		step := 4e-4 / math.Pow(6, float64(i))
		for at := 1e-4 * float64(i); at < 4e-3; at += step {
			lane.Spans = append(lane.Spans,
				Span{at, at + 0.2*step, "DMA wait"},
				Span{at + 0.2*step, at + 0.9*step, "task"},
				Span{at + 0.9*step, at + step, "idle"})
		}
		timeline.Lanes = append(timeline.Lanes, lane)
	}
	lone := Bars{
		Title: "One series", Y: Axis{Label: "Speed-up", Scale: Log},
		Groups: variants[:3],
		Series: []Series{{Values: []float64{1, 12, 340}}},
	}
	signed := Bars{
		Title: "Signed", Y: Axis{Label: "Error", Unit: "%"},
		Groups: []string{"a long name for a group", "b", "c"},
		Series: []Series{{Values: []float64{-3, math.NaN(), 4.5}}},
	}
	return map[string]Figure{
		"bars": bars, "lines": lines, "stack": stack, "scatter": scatter, "roofline": roof, "timeline": timeline,
		"graph": denseLU(5),
		"grid":  Grid{Title: "Grid", Figures: []Figure{lines, sizes, lone, signed}},
	}
}

// denseLU returns the tasks that factor a matrix of n x n blocks.
func denseLU(n int) Graph {
	g := Graph{Title: "Task graph"}
	writer := map[[2]int]int{}
	for k := range n {
		for i := k; i < n; i++ {
			for j := k; j < n; j++ {
				for _, block := range [][2]int{{i, j}, {i, k}, {k, j}} {
					if from, ok := writer[block]; ok {
						g.Edges = append(g.Edges, Edge{from, len(g.Nodes)})
					}
				}
				writer[[2]int{i, j}] = len(g.Nodes)
				below, beside := min(i-k, 1), min(j-k, 1) // 0 in the pivot's row, and in its column
				kind := [2][2]string{{"lu0", "fwd"}, {"bdiv", "bmod"}}[below][beside]
				g.Nodes = append(g.Nodes, Node{fmt.Sprint(len(g.Nodes)), kind})
			}
		}
	}
	return g
}

func svg(t *testing.T, f Figure) string {
	t.Helper()
	var out strings.Builder
	if err := WriteSVG(&out, f); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryKind(t *testing.T) {
	for name, f := range samples() {
		got := svg(t, f)
		var parsed struct {
			Title string `xml:"title"`
		}
		err := xml.Unmarshal([]byte(got), &parsed)
		if err != nil || parsed.Title != f.title() {
			t.Errorf("%s: title %q, %v", name, parsed.Title, err)
		}
		if got != svg(t, f) {
			t.Errorf("%s differs from run to run", name)
		}
		if len(got) > 64<<10 || strings.Count(got, "font-family") != 1 || strings.Contains(got, "NaN") {
			t.Errorf("%s is not compact and clean: %d bytes", name, len(got))
		}
		if *gallery != "" {
			for _, ext := range []string{".png", ".svg"} {
				if err := Save(filepath.Join(*gallery, name+ext), f); err != nil {
					t.Error(err)
				}
			}
		}
	}
}

func TestSave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stack.PNG")
	if err := Save(path, samples()["stack"]); err != nil {
		t.Fatal(err)
	}
	if Save(path, Stack{}) == nil || Save(path+".pdf", samples()["stack"]) == nil {
		t.Error("saved an empty figure, or an unknown format")
	}
	data, _ := os.ReadFile(path)
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil || config.Width != 2*pageWidth {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestVariantKeepsItsColour(t *testing.T) {
	for _, name := range []string{"bars", "lines", "roofline"} {
		if !strings.Contains(svg(t, samples()[name]), "#009E73") {
			t.Errorf("%s lacks the colour of tuned", name)
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis      Axis
		low, high float64
		want      string
	}{
		{Axis{Label: "Time", Unit: "s"}, 0.004, 0.013, "Time (ms): 0 2 4 6 8 10 12 14"},
		{Axis{Unit: "s"}, 1, 2500, "s: 0 500 1000 1500 2000 2500"},
		{Axis{Unit: "flop/s", Scale: Log}, 3e8, 4e9, "Gflop/s: 0.2 0.5 1 2 5"},
		{Axis{Scale: Log}, 1, 1e7, ": 1 10 100 1000 10000 100000 1M 10M"},
		{Axis{Unit: "B", Scale: Log2}, 256, 4096, "B: 256 512 1K 2K 4K"},
		{Axis{Min: 90}, 93, 100, ": 90 92 94 96 98 100"},
		{Axis{Min: 1000}, 1000, 1000.004, ": 1000 1000.001 1000.002 1000.003 1000.004"},
		{Axis{}, -0.3, 0.3, ": −0.3 −0.2 −0.1 0 0.1 0.2 0.3"},
		{Axis{}, -2e-6, 0, ": −2e−06 −1.5e−06 −1e−06 −5e−07 0"},
	} {
		r, err := c.axis.fit([]float64{c.low, c.high}, chartHeight)
		got := r.label + ":"
		for _, tick := range r.ticks {
			got += " " + tick.Label
		}
		if err != nil || got != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func TestLargePlacesKeepTheRoundTicks(t *testing.T) {
	for _, places := range [][]float64{{1234, 5678}, {-5678, -1234}} {
		r, err := Axis{}.fit(places, pageWidth)
		if err != nil {
			t.Fatal(err)
		}
		round := r.ticks
		r.tickAt(places, pageWidth)
		if !slices.Equal(r.ticks, round) {
			t.Errorf("%v: the ticks are %v, want %v", places, r.ticks, round)
		}
	}
}

func TestEveryBarLabelFits(t *testing.T) {
	style := plainText(valueSize)
	// 1.23 fits only with two digits, but those turn 999 into 1000, which does not fit.
	b := Bars{Series: []Series{{Values: []float64{999}}, {Values: []float64{1.23}}}}
	if digits, fits := b.labelDigits(style, 1, style.Width("999")); fits {
		t.Errorf("the labels are said to fit with %d digits", digits)
	}
}

func TestStripesKeepShares(t *testing.T) {
	var spans []Span
	for i := range 10000 {
		at := float64(i)
		spans = append(spans, Span{at, at + 0.1, "a"}, Span{at + 0.1, at + 0.8, "b"})
	}
	var counts [3]int
	for _, kind := range stripes(spans, order{"a", "b"}, 0, 10000, 100) {
		counts[kind]++
	}
	if counts != [3]int{10, 70, 20} {
		t.Errorf("got %v columns", counts)
	}
}

func TestSpansMayComeInAnyOrder(t *testing.T) {
	first, second, third := Span{0, 1, "a"}, Span{1, 2, "a"}, Span{2, 3, "b"}
	drawn := func(spans ...Span) string {
		return svg(t, Timeline{Kinds: []string{"a", "b"}, Lanes: []Lane{{"SPE 0", spans}}})
	}
	if drawn(first, second, third) != drawn(second, third, first) {
		t.Error("the order of the spans changes the figure")
	}
}

func TestRefusals(t *testing.T) {
	one := []Level{{"one", 1}}
	for _, c := range []struct {
		figure Figure
		want   string
	}{
		{Bars{}, "nothing"}, {Stack{}, "nothing"}, {Lines{Levels: one}, "nothing"}, {Scatter{}, "nothing"},
		{Timeline{}, "nothing"}, {Graph{}, "nothing"}, {Grid{Figures: []Figure{Grid{}}}, "nothing"},
		{Roofline{Peaks: one}, "a peak and a bandwidth"},
		{Bars{Groups: []string{"a"}, Series: []Series{{}}}, "one value for each"},
		{Stack{Parts: []string{"a"}, Rows: []Row{{"r", []float64{-1}}}}, "cannot be stacked"},
		{Lines{Y: Axis{Scale: Log}, Curves: []Curve{{Points: []XY{{1, 0}}}}}, "use a linear one"},
		{Graph{Nodes: make([]Node, 2), Edges: []Edge{{0, 1}, {1, 0}}}, "cycle"},
		{Graph{Nodes: make([]Node, 2), Edges: []Edge{{0, 2}}}, "leaves"},
	} {
		err := WriteSVG(io.Discard, c.figure)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: got %v, want %q", c.figure, err, c.want)
		}
	}
}

func TestAnyNumbersDrawOrAreRefused(t *testing.T) {
	special := rapid.SampledFrom([]float64{0, 1, -1, 1e15, math.NaN(), math.Inf(1)})
	value := rapid.OneOf(rapid.Float64Range(0.001, 1000), rapid.Float64(), special)
	testenv.Check(t, func(t *rapid.T) {
		a, b := value.Draw(t, "a"), value.Draw(t, "b")
		axis := Axis{
			Unit:  "s",
			Scale: Scale(rapid.IntRange(0, 2).Draw(t, "scale")),
			Min:   rapid.SampledFrom([]float64{0, a, b}).Draw(t, "min"),
		}
		for _, f := range []Figure{
			Bars{Y: axis, Groups: []string{"g"}, Series: []Series{{Values: []float64{a}, Published: []float64{b}}}},
			Stack{X: axis, Parts: []string{"a", "b"}, Rows: []Row{{"r", []float64{a, b}}}},
			Lines{X: axis, Y: axis, Curves: []Curve{{Points: []XY{{a, a}, {b, a}}}}},
			Scatter{X: axis, Diagonal: "d", Band: 0.1, Points: []Point{{X: a, Y: b, Label: "p"}}},
			Roofline{Peaks: []Level{{"p", a}}, Bandwidths: []Level{{"b", b}}},
			Timeline{X: axis, Lanes: []Lane{{"l", []Span{{a, b, "k"}}}}},
		} {
			var out strings.Builder
			WriteSVG(&out, f)
			if strings.Contains(out.String(), "NaN") || strings.Contains(out.String(), "Inf") {
				t.Fatalf("%+v drew a coordinate that is not a number", f)
			}
		}
	})
}

func TestTheAuthorsCodeIsNotCalledPublished(t *testing.T) {
	for _, f := range []Figure{
		Bars{Groups: []string{"g"}, Series: []Series{{Values: []float64{1}, Original: []float64{2}}}},
		Lines{Curves: []Curve{{Points: []XY{{1, 1}, {2, 2}}, Original: []XY{{1, 2}}}}},
	} {
		var l legend
		if _, err := f.layout(&l, pageWidth); err != nil {
			t.Fatal(err)
		}
		if len(l.entries) != 1 || !strings.Contains(l.entries[0].name, "authors") {
			t.Errorf("the legend of a %T is %v", f, l.entries)
		}
	}
}

func TestAKernelKeepsItsOwnColour(t *testing.T) {
	kernels := []string{
		"gemm", "fft", "dwt", "warp", "tdfir", "bic", "covariance", "rng", "option", "cdo", "cellss", "peak",
		"gzip", "rc5", "creditmetrics", "jpeg2000", "mpeg2",
	}
	var together legend
	owners := map[color.RGBA]string{}
	for _, kernel := range kernels {
		colour := together.colour(kernel)
		alone := new(legend).colour(kernel)
		if alone != colour {
			t.Errorf("%s is %v alone, and %v beside the others", kernel, alone, colour)
		}
		if owner, taken := owners[colour]; taken {
			t.Errorf("%s has the colour of %s", kernel, owner)
		}
		owners[colour] = kernel
	}
}
