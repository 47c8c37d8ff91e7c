package cellss

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
)

// MaxGraph is the most calls that a Graph records.
const MaxGraph = 1 << 20

// A Graph is a program's calls and the dependences between them, whether or not
// the earlier task had finished when the later was called. Dependences that pass
// through a WaitOn are the program's own, and are left out.
type Graph struct {
	Tasks []string // the routine of each call, in the program's order
	Edges []Edge
}

// An Edge says that the call with index To must follow the one with index From.
type Edge struct {
	From, To int
	// Hazard marks an edge that carries no data: To overwrites a block that From
	// reads or writes. There are none if the runtime renames, that is, if it can
	// give a block's new value a buffer of its own.
	Hazard bool
}

// A history lists the calls that wrote and read a block's latest value, as indices in Graph.Tasks.
type history struct {
	writer  []int // one call, or none if the value is the program's own
	readers []int // kept only if the graph records hazards
}

// record adds a call and its edges to the graph. It does nothing if g is nil.
// If withHazards is set, it also adds the edges that carry no data.
func (g *Graph) record(n *node, withHazards bool) error {
	if g == nil {
		return nil
	}
	call := len(g.Tasks)
	if call == MaxGraph {
		return fmt.Errorf("a graph records at most %d tasks; draw that of a smaller problem", MaxGraph)
	}
	g.Tasks = append(g.Tasks, n.task.Routine.Name)
	g.Edges = append(g.Edges, edgesTo(call, n.uses, withHazards)...)
	for _, u := range n.uses {
		h := &u.block.history
		switch {
		case u.writes:
			*h = history{writer: []int{call}}
		case withHazards:
			h.readers = append(h.readers, call)
		}
	}
	return nil
}

// edgesTo returns one edge from each earlier call that a call with the given uses must follow, in the program's order.
func edgesTo(call int, uses []use, withHazards bool) []Edge {
	var data, hazards []Edge
	for _, u := range uses {
		h := &u.block.history
		if u.reads {
			for _, from := range h.writer {
				data = append(data, Edge{From: from, To: call})
			}
		}
		if u.writes && withHazards {
			for _, from := range slices.Concat(h.writer, h.readers) {
				hazards = append(hazards, Edge{From: from, To: call, Hazard: true})
			}
		}
	}
	// Keep only the first edge from each earlier call. Data edges come first, so they win over hazards.
	edges := slices.Concat(data, hazards)
	slices.SortStableFunc(edges, func(a, b Edge) int { return a.From - b.From })
	return slices.CompactFunc(edges, func(a, b Edge) bool { return a.From == b.From })
}

// WriteDOT writes the graph for Graphviz. Calls are numbered from 1 and coloured
// by their routine, and hazards are dashed.
func (g *Graph) WriteDOT(out io.Writer) error {
	const colours = 12 // in Graphviz's scheme set312
	w := bufio.NewWriter(out)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	fmt.Fprintln(w, "digraph tasks {\n\tnode [style=filled, colorscheme=set312];")
	var routines []string
	for i, name := range g.Tasks {
		if !slices.Contains(routines, name) {
			routines = append(routines, name)
		}
		colour := slices.Index(routines, name)%colours + 1 // Graphviz counts from 1
		number := i + 1
		label := fmt.Sprintf("%d %s", number, escape.Replace(name))
		fmt.Fprintf(w, "\t%d [label=\"%s\", fillcolor=%d];\n", number, label, colour)
	}
	for _, e := range g.Edges {
		style := ""
		if e.Hazard {
			style = " [style=dashed]"
		}
		fmt.Fprintf(w, "\t%d -> %d%s;\n", e.From+1, e.To+1, style)
	}
	fmt.Fprintln(w, "}")
	return w.Flush()
}
