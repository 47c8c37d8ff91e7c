package plots

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// MaxNodes is the size of the largest Graph.
const MaxNodes = 2000

// A Graph shows tasks in layers, each task after all that it depends on. The
// layers run from left to right if they fit, and otherwise downwards.
type Graph struct {
	Title string
	Nodes []Node
	Edges []Edge
}

// A Node is a disc, coloured by its kind, with a label of up to three characters.
type Node struct{ Label, Kind string }

// An Edge says that the node with index To needs the one with index From.
type Edge struct{ From, To int }

func (g Graph) title() string { return g.Title }

// neighbours lists each node's predecessors and successors.
func (g Graph) neighbours() (before, after [][]int, err error) {
	before = make([][]int, len(g.Nodes))
	after = make([][]int, len(g.Nodes))
	for _, e := range g.Edges {
		if min(e.From, e.To) < 0 || max(e.From, e.To) >= len(g.Nodes) {
			return nil, nil, fmt.Errorf("the edge from %d to %d leaves the %d nodes", e.From, e.To, len(g.Nodes))
		}
		before[e.To] = append(before[e.To], e.From)
		after[e.From] = append(after[e.From], e.To)
	}
	return before, after, nil
}

func (g Graph) layout(l *legend, width vg.Length) (panel, error) {
	if len(g.Nodes) == 0 {
		return panel{}, errEmpty
	}
	if len(g.Nodes) > MaxNodes {
		return panel{}, fmt.Errorf("%d nodes are over the limit of %d: draw a smaller problem", len(g.Nodes), MaxNodes)
	}
	before, after, err := g.neighbours()
	if err != nil {
		return panel{}, err
	}
	layers, err := layer(before, after)
	if err != nil {
		return panel{}, err
	}
	across := untangle(layers, before, after)
	depth := vg.Length(len(layers))
	widest := slices.MaxFunc(layers, func(a, b []int) int { return len(a) - len(b) })
	breadth := vg.Length(len(widest))

	step, side, height := spacing(depth, breadth, width)
	const (
		largestRadius = 8.5  // points
		shareOfSide   = 0.45 // below a half, so that two discs never touch
	)
	radius := tenth(min(largestRadius, shareOfSide*distance(side, vg.Point{})))
	fills := make([]color.RGBA, len(g.Nodes))
	for i, node := range g.Nodes {
		fills[i] = l.addFill(node.Kind)
	}
	return panel{height: height, draw: func(c draw.Canvas) {
		centres := make([]vg.Point, len(g.Nodes))
		for number, nodes := range layers {
			layerCentre := c.Center().Add(step.Scale(vg.Length(fromMiddle(number, len(layers)))))
			for _, i := range nodes {
				centres[i] = layerCentre.Add(side.Scale(vg.Length(across[i])))
			}
		}
		for from, next := range after {
			distinct := slices.Compact(slices.Sorted(slices.Values(next)))
			for _, to := range distinct {
				arrow(c, centres[from], centres[to], step, radius)
			}
		}
		for i, node := range g.Nodes {
			marker{radius: radius, fill: fills[i], outline: color.White}.draw(c, centres[i])
			style := textStyle(nodeSize, draw.XCenter, draw.YCenter)
			style.Color = inkOn(fills[i])
			if style.Width(node.Label) < 2*radius {
				c.FillText(style, centres[i].Add(vg.Point{Y: textLift}), node.Label)
			}
		}
	}}, nil
}

// spacing fits depth layers, of up to breadth nodes, to a width. It returns the offset from
// one layer to the next, that from one node of a layer to the next, and the graph's height.
func spacing(depth, breadth, width vg.Length) (step, side vg.Point, height vg.Length) {
	const (
		// These are for layers that run from left to right. Pitches are in points.
		nodePitch       = 24
		leastLayerPitch = 26
		mostLayerPitch  = 90
		mostBreadth     = 24 // nodes

		// These are for layers that run downwards.
		layerPitch    = 34
		mostNodePitch = 48
	)
	step = vg.Point{X: min(width/depth, mostLayerPitch)}
	if step.X >= leastLayerPitch && breadth <= mostBreadth {
		return step, vg.Point{Y: -nodePitch}, nodePitch * breadth
	}
	side = vg.Point{X: min(width/breadth, mostNodePitch)}
	return vg.Point{Y: -layerPitch}, side, layerPitch * depth
}

// layer puts each node in the layer after its latest predecessor.
func layer(before, after [][]int) ([][]int, error) {
	var layers [][]int
	var ready []int
	waiting := make([]int, len(before)) // each node's predecessors that have no layer yet
	left := len(before)
	for i := range before {
		waiting[i] = len(before[i])
		if waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		layers = append(layers, ready)
		left -= len(ready)
		ready = nil
		for _, i := range layers[len(layers)-1] {
			for _, next := range after[i] {
				waiting[next]--
				if waiting[next] == 0 {
					ready = append(ready, next)
				}
			}
		}
	}
	if left > 0 {
		return nil, errors.New("the edges form a cycle")
	}
	return layers, nil
}

// untangle sorts each layer by the mean place of each node's neighbours, which
// removes most crossings. It returns the places, counted from the centre line.
func untangle(layers, before, after [][]int) []float64 {
	const ownWeight = 1.0 / 8 // of a node's present place, which settles ties
	place := make([]float64, len(before))
	pull := make([]float64, len(before)) // each node's sort key
	passes := [][][]int{before, after, before, after, before}
	for _, neighbours := range passes {
		for _, nodes := range layers {
			for _, i := range nodes {
				pull[i] = ownWeight * place[i]
				for _, n := range neighbours[i] {
					pull[i] += place[n] / float64(len(neighbours[i]))
				}
			}
			slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(pull[a], pull[b]) })
			for rank, i := range nodes {
				place[i] = fromMiddle(rank, len(nodes))
			}
		}
	}
	return place
}

// arrow joins two discs. One that skips layers bows, so that it does not seem
// to visit the discs on its way.
func arrow(c draw.Canvas, from, to, step vg.Point, radius vg.Length) {
	unit := func(a, b vg.Point) vg.Point { return b.Sub(a).Scale(1 / distance(a, b)) }
	normal := func(p vg.Point) vg.Point { return vg.Point{X: -p.Y, Y: p.X} }
	const (
		bowRadii      = 3.4 // how far a bowed arrow's control point lies aside
		headLength    = 4   // points
		headHalfWidth = 1.6 // points
	)
	bend := from.Add(to).Scale(0.5)
	layersApart := to.Sub(from).Dot(step) / step.Dot(step)
	if math.Round(float64(layersApart)) > 1 {
		bend = bend.Add(normal(unit(from, to)).Scale(bowRadii * radius))
	}
	back := unit(to, bend)
	tip := to.Add(back.Scale(radius))
	neck := to.Add(back.Scale(radius + headLength))
	var path vg.Path
	path.Move(from)
	path.QuadTo(bend, neck)
	c.SetLineStyle(draw.LineStyle{Color: rgb(0xaaaaaa), Width: thinWidth})
	c.Stroke(path)
	barb := normal(back).Scale(headHalfWidth)
	c.FillPolygon(grey, []vg.Point{tip, neck.Add(barb), neck.Sub(barb)})
}
