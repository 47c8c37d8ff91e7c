package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// MaxNodes is the largest number of nodes that a Graph may have. The limit is a choice: each layer makes the figure
// taller and each node of a layer makes the discs smaller, so a much larger graph could not be read.
const MaxNodes = 2000

// A Graph shows tasks and their dependencies. The tasks are arranged in layers, so that a task's layer comes after
// the layers of all the tasks that it depends on. The layers run from left to right if they fit, and otherwise
// downwards.
type Graph struct {
	Title string
	Nodes []Node
	Edges []Edge
}

// A Node is a disc, coloured by its kind. Its label is drawn only if it fits the disc, which holds about three
// characters at its largest.
type Node struct{ Label, Kind string }

// An Edge says that node To depends on node From. Both are indices into Graph.Nodes.
type Edge struct{ From, To int }

func (g Graph) title() string { return g.Title }

// layout assigns the nodes to layers, orders each layer to reduce crossings, and then spaces the layers to fit the
// width. The panel draws the arrows first, so that the discs cover their tails.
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
	across := untangle(layers, before, after) // each node's position within its layer
	widest := slices.MaxFunc(layers, func(a, b []int) int { return len(a) - len(b) })

	layerStep, nodeStep, height := spacing(len(layers), len(widest), width)
	const (
		largestRadius = 8.5  // points
		shareOfStep   = 0.45 // of nodeStep; less than a half, to leave a gap between discs
	)
	nodePitch := distance(nodeStep, vg.Point{})
	// The SVG canvas rounds positions but not radii, so the radius is rounded here.
	radius := tenth(min(largestRadius, shareOfStep*nodePitch))
	fills := make([]color.RGBA, len(g.Nodes))
	for i, node := range g.Nodes {
		fills[i] = l.addFill(node.Kind)
	}
	return panel{height: height, draw: func(c draw.Canvas) {
		centres := nodeCentres(layers, across, c.Center(), layerStep, nodeStep)
		for from, next := range after {
			distinct := slices.Compact(slices.Sorted(slices.Values(next)))
			for _, to := range distinct {
				arrow(c, centres[from], centres[to], layerStep, radius)
			}
		}
		for i, node := range g.Nodes {
			node.draw(c, centres[i], radius, fills[i])
		}
	}}, nil
}

// nodeCentres returns the position of each node, in a graph that is centred on middle. across comes from [untangle],
// and the steps come from [spacing].
func nodeCentres(layers [][]int, across []float64, middle, layerStep, nodeStep vg.Point) []vg.Point {
	centres := make([]vg.Point, len(across))
	for k, nodes := range layers {
		along := vg.Length(fromMiddle(k, len(layers)))
		layerCentre := middle.Add(layerStep.Scale(along))
		for _, i := range nodes {
			offset := nodeStep.Scale(vg.Length(across[i]))
			centres[i] = layerCentre.Add(offset)
		}
	}
	return centres
}

// draw draws the node's disc, and its label if that fits.
func (n Node) draw(c draw.Canvas, centre vg.Point, radius vg.Length, fill color.RGBA) {
	disc := dot(circle, fill)
	disc.radius = radius
	disc.draw(c, centre)
	style := textStyle(nodeSize, draw.XCenter, draw.YCenter)
	style.Color = inkOn(fill)
	if style.Width(n.Label) < 2*radius {
		c.FillText(style, centre.Add(vg.Point{Y: textLift}), n.Label)
	}
}

// spacing lays out a graph within the given width. depth is the number of layers, and breadth is the number of nodes
// in the largest layer. It returns the offset from one layer to the next, the offset between neighbouring nodes of a
// layer, and the graph's height.
func spacing(depth, breadth int, width vg.Length) (layerStep, nodeStep vg.Point, height vg.Length) {
	// A pitch is a distance between centres, in points. The values are choices, which trade legibility for size.
	const (
		// These are for layers that run from left to right.
		nodePitch       = 24
		leastLayerPitch = 26
		mostLayerPitch  = 90
		mostBreadth     = 24 // nodes

		// These are for layers that run downwards.
		layerPitch    = 34
		mostNodePitch = 48
	)
	layerStep = vg.Point{X: min(width/vg.Length(depth), mostLayerPitch)}
	if layerStep.X >= leastLayerPitch && breadth <= mostBreadth {
		return layerStep, vg.Point{Y: -nodePitch}, nodePitch * vg.Length(breadth)
	}
	nodeStep = vg.Point{X: min(width/vg.Length(breadth), mostNodePitch)}
	return vg.Point{Y: -layerPitch}, nodeStep, layerPitch * vg.Length(depth)
}

// arrow draws an edge between the discs centred at two points. An arrow that skips layers is curved, so that it does
// not appear to connect the discs that it passes.
func arrow(c draw.Canvas, from, to, layerStep vg.Point, radius vg.Length) {
	const (
		bowRadii      = 3.4 // the sideways offset of a curved arrow's control point, in disc radii
		headLength    = 4   // points
		headHalfWidth = 1.6 // points
	)
	bend := from.Add(to).Scale(0.5) // the curve's control point; the midpoint gives a straight line
	layersApart := to.Sub(from).Dot(layerStep) / layerStep.Dot(layerStep)
	if math.Round(float64(layersApart)) > 1 {
		sideways := perpendicular(direction(from, to))
		bend = bend.Add(sideways.Scale(bowRadii * radius))
	}
	back := direction(to, bend)
	tip := to.Add(back.Scale(radius))
	neck := to.Add(back.Scale(radius + headLength)) // where the shaft meets the head
	var path vg.Path
	path.Move(from)
	path.QuadTo(bend, neck)
	c.SetLineStyle(draw.LineStyle{Color: lightGrey, Width: thinWidth})
	c.Stroke(path)
	barb := perpendicular(back).Scale(headHalfWidth)
	c.FillPolygon(grey, []vg.Point{tip, neck.Add(barb), neck.Sub(barb)})
}
