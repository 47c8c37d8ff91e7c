// Package biccell runs the face recogniser of package bic on the modelled Cell, as did the study that ported it, here
// called the thesis. The matrix products run on the SPEs, the Cell's worker cores. The rest of the work is charged to
// the PPE, its main processor.
package biccell

import (
	"context"
	"strconv"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

// pixels is the size of a normalised face.
const pixels = bic.Width * bic.Height

// maxImages is the most images to project. Their two tables of distances then take 1.6 GB, and Verify makes two more.
const maxImages = 10000

// Kernel is the recogniser's training or its projection, on generated faces. The default sizes are the thesis's.
var Kernel = &kernels.Kernel{
	Name:         "bic",
	Summary:      "the BIC face recogniser's training and projection, whole",
	Cases:        []string{"train", "project"},
	Variants:     gemmcell.Kernel.Variants,
	HostVariants: []string{"reference", "tuned"},
	Machine:      "ps3",
	SPEs:         6,
	Keys: []kernels.Key{
		{
			Name: "images", Meaning: "images to project", Min: 1, Max: maxImages,
			Implied: true, Default: "120",
		},
		{
			Name: "differences", Meaning: "difference images that train each subspace",
			Min: bic.MinDifferences, Max: bic.MaxDifferences,
			Implied: true, Default: strconv.Itoa(bic.DefaultDifferences),
		},
	},
	Prepare: prepare,
}

// A problem is one training or one projection.
type problem struct {
	kernels.Experiment
	faces     bic.Faces
	pairs     bic.Pairs     // the pairs of faces whose differences train the model
	model     bic.Model     // training's output, and projection's input
	distances bic.Distances // projection's output
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	return &problem{Experiment: r.Experiment}, nil
}

func (p *problem) trains() bool { return p.Case() == "train" }

// engine returns the Engine with which a variant trains and projects. Every variant but the tuned one makes the
// thesis's sequence of products.
func engine(variant string, m bic.Multiplier) bic.Engine {
	return bic.Engine{Multiplier: m, Thesis: variant != "tuned"}
}

// Workloads plans the work of an experiment of Kernel, without computing it. Training has a workload for each of the
// model's two subspaces: one for the differences between images of the same person, and one for different people.
func Workloads(e kernels.Experiment) []bic.Workload {
	planner := engine(e.Variant(), nil) // planning multiplies nothing
	differences := e.Int("differences")
	if e.Case() == "train" {
		subspace := planner.Training(pixels, differences, bic.DefaultCutoff)
		return []bic.Workload{subspace, subspace}
	}
	kept := bic.Kept(differences, bic.DefaultCutoff)
	projection := planner.Projection(pixels, e.Int("images"), kept, kept) // the two subspaces have the same size
	return []bic.Workload{projection}
}

// Work counts the operations in the variant's products. The tuned variant makes fewer products, so its count is
// lower.
func (p *problem) Work() kernels.Work {
	work := kernels.Work{Unit: kernels.Flop, Double: true}
	for _, w := range Workloads(p.Experiment) {
		work.Amount += w.Flops()
	}
	return work
}

// compute makes the problem's output with an engine.
func (p *problem) compute(e bic.Engine) (err error) {
	if p.trains() {
		p.model, err = e.Train(context.Background(), p.faces, p.pairs, bic.DefaultCutoff)
	} else {
		p.distances, err = e.Project(context.Background(), p.model, p.faces)
	}
	return err
}

func (p *problem) Native() (kernels.Native, error) {
	host := bic.Host{Threads: p.Threads(), Plain: p.Variant() == "reference"}
	e := engine(p.Variant(), host)
	// A failure leaves outputs that Verify refuses.
	return kernels.Native{Run: func() { _ = p.compute(e) }}, nil
}
