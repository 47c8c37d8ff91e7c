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
	// Hazard marks an edge that carries no data. Only a runtime that does not
	// rename has any.
	Hazard bool
}

// A history lists the calls that wrote and read a block's latest value, as indices in Graph.Tasks.
type history struct {
	writer  []int // one call, or none if the value is the program's own
	readers []int // kept only if the graph records hazards
}

// record adds a call and its edges to the graph. It does nothing if g is nil.
// If hazards is set, it also adds the edges that carry no data.
func (g *Graph) record(n *node, hazards bool) error {
	if g == nil {
		return nil
	}
	call := len(g.Tasks)
	firstEdge := len(g.Edges)
	if call == MaxGraph {
		return fmt.Errorf("a graph records at most %d tasks; draw that of a smaller problem", MaxGraph)
	}
	g.Tasks = append(g.Tasks, n.task.Routine.Name)
	const data, hazard = false, true
	follow := func(earlier []int, isHazard bool) {
		for _, from := range earlier {
			g.Edges = append(g.Edges, Edge{From: from, To: call, Hazard: isHazard})
		}
	}
	for _, u := range n.uses {
		if u.reads {
			follow(u.block.history.writer, data)
		}
	}
	for _, u := range n.uses {
		h := &u.block.history
		switch {
		case u.writes:
			if hazards {
				follow(h.writer, hazard)
				follow(h.readers, hazard)
			}
			*h = history{writer: []int{call}}
		case hazards:
			h.readers = append(h.readers, call)
		}
	}
	// Keep only the first edge from each earlier call. Data edges were added first, so they win over hazards.
	added := g.Edges[firstEdge:]
	slices.SortStableFunc(added, func(a, b Edge) int { return a.From - b.From })
	added = slices.CompactFunc(added, func(a, b Edge) bool { return a.From == b.From })
	g.Edges = g.Edges[:firstEdge+len(added)]
	return nil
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
		colour := slices.Index(routines, name)%colours + 1
		fmt.Fprintf(w, "\t%d [label=\"%[1]d %s\", fillcolor=%d];\n", i+1, escape.Replace(name), colour)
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
