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

// neighbours returns the predecessors (before) and the successors (after) of each node.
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
	depth := vg.Length(len(layers))
	widest := slices.MaxFunc(layers, func(a, b []int) int { return len(a) - len(b) })
	breadth := vg.Length(len(widest))

	layerStep, nodeStep, height := spacing(depth, breadth, width)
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
func spacing(depth, breadth, width vg.Length) (layerStep, nodeStep vg.Point, height vg.Length) {
	const (
		// These are for layers that run from left to right. A pitch is a distance between centres, in points.
		nodePitch       = 24
		leastLayerPitch = 26
		mostLayerPitch  = 90
		mostBreadth     = 24 // nodes

		// These are for layers that run downwards.
		layerPitch    = 34
		mostNodePitch = 48
	)
	layerStep = vg.Point{X: min(width/depth, mostLayerPitch)}
	if layerStep.X >= leastLayerPitch && breadth <= mostBreadth {
		return layerStep, vg.Point{Y: -nodePitch}, nodePitch * breadth
	}
	nodeStep = vg.Point{X: min(width/breadth, mostNodePitch)}
	return vg.Point{Y: -layerPitch}, nodeStep, layerPitch * depth
}

// layer groups the nodes into layers by a topological sort, in which each node goes in the layer after its last
// predecessor. It returns an error if the graph has a cycle.
func layer(before, after [][]int) ([][]int, error) {
	var layers [][]int
	var ready []int
	waiting := make([]int, len(before)) // for each node, how many edges reach it from nodes with no layer yet
	unplaced := len(before)
	for i := range before {
		waiting[i] = len(before[i])
		if waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		current := ready
		ready = nil
		layers = append(layers, current)
		unplaced -= len(current)
		for _, i := range current {
			for _, next := range after[i] {
				waiting[next]--
				if waiting[next] == 0 {
					ready = append(ready, next)
				}
			}
		}
	}
	if unplaced > 0 {
		return nil, errors.New("the edges form a cycle")
	}
	return layers, nil
}

// untangle reorders the nodes of each layer by the barycentre heuristic, to reduce edge crossings. Each pass
// sorts a layer by the mean position of each node's predecessors, or of its successors. It returns every node's
// position within its layer, measured from the middle of the layer.
func untangle(layers, before, after [][]int) []float64 {
	// ownWeight is the weight of a node's current position in its sort key. It is small, so the neighbours mostly
	// decide, and a node without any keeps to its side of the middle.
	const ownWeight = 1.0 / 8
	place := make([]float64, len(before))
	barycentre := make([]float64, len(before)) // each node's sort key
	// The number of passes is a choice. The last lines the nodes up with their predecessors.
	passes := [][][]int{before, after, before, after, before}
	for _, neighbours := range passes {
		for _, nodes := range layers {
			for _, i := range nodes {
				barycentre[i] = ownWeight * place[i]
				for _, n := range neighbours[i] {
					barycentre[i] += place[n] / float64(len(neighbours[i]))
				}
			}
			slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(barycentre[a], barycentre[b]) })
			for rank, i := range nodes {
				place[i] = fromMiddle(rank, len(nodes))
			}
		}
	}
	return place
}

// arrow draws an edge between the discs centred at from and to. An arrow that skips layers is curved, so that it does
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
