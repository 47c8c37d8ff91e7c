package cellsscell

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
)

// TaskGraph returns the tasks of an experiment of this kernel, and their dependences. It finds them by running the
// experiment in fast mode.
func TaskGraph(ctx context.Context, e kernels.Experiment) (*cellss.Graph, error) {
	p, err := newProblem(e, nil)
	if err != nil {
		return nil, err
	}
	p.graph = new(cellss.Graph)
	chip := cellmodel.New(e.Machine, cellmodel.Options{Mode: cellmodel.Fast})
	_, err = kernels.Simulate(ctx, chip, p.newOffload(chip))
	return p.graph, err
}

// checkGraphName refuses a --graph file that has the extension of another format.
func checkGraphName(r *kernels.Request) error {
	path := r.Extras["graph"]
	if path == "" {
		return nil
	}
	extension := files.Extension(path)
	switch extension {
	case "", ".dot", ".gv":
		return nil
	default:
		return fmt.Errorf("--graph writes Graphviz text, not %s; end the name in .dot", extension)
	}
}

// SaveExtras writes the task graph.
func (p *problem) SaveExtras() error {
	if p.graphFile == "" {
		return nil
	}
	return files.Write(p.graphFile, p.graph.WriteDOT)
}
