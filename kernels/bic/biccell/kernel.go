// Package biccell runs the face recogniser as the BIC thesis did: its matrix
// products on the modelled SPEs, and the rest charged to the PPE.
package biccell

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

// pixels is the size of a normalised face.
const pixels = 130 * 150

// Kernel is the recogniser's training or its projection, on generated faces.
var Kernel = &kernels.Kernel{
	Name:         "bic",
	Summary:      "the BIC face recogniser's training and projection, whole",
	Cases:        []string{"train", "project"},
	Variants:     gemmcell.Kernel.Variants,
	HostVariants: []string{"reference", "tuned"},
	Machine:      "ps3",
	SPEs:         6,
	Keys: []kernels.Key{
		{Name: "images", Meaning: "images to project", Min: 1, Max: bic.MaxImages / 2, Default: "120", Implied: true},
		{Name: "differences", Meaning: "difference images that train each subspace", Min: 3, Max: bic.MaxDifferences, Default: "100", Implied: true},
	},
	Prepare: prepare,
}

type problem struct {
	kernels.Experiment
	faces     bic.Faces
	pairs     bic.Pairs
	model     bic.Model
	distances bic.Distances
}

func (p *problem) trains() bool { return p.Case() == "train" }

func prepare(r *kernels.Request) (kernels.Problem, error) {
	return &problem{Experiment: r.Experiment}, nil
}

func (p *problem) Load() (err error) {
	// Four shots of a person differ in three directions.
	const shots = 4
	people := (p.Int("differences")*3)/10 + 2
	if !p.trains() {
		people = max(people, (p.Int("images")+shots-1)/shots)
	}
	studio := bic.Studio{People: people, Shots: shots, Seed: 1}
	if p.faces, err = studio.Faces(context.Background()); err != nil {
		return err
	}
	if p.pairs, err = bic.DrawPairs(studio.List(), p.Int("differences"), 1); err == nil && !p.trains() {
		p.model, err = bic.Engine{}.Train(context.Background(), p.faces, p.pairs, bic.DefaultCutoff)
		p.faces = p.faces[:p.Int("images")]
	}
	return err
}

// Workloads lists what an experiment of Kernel does.
func Workloads(e kernels.Experiment) []bic.Workload {
	method, differences := engine(e.Variant(), nil), e.Int("differences")
	if e.Case() == "train" {
		return slices.Repeat([]bic.Workload{method.Training(pixels, differences, bic.DefaultCutoff)}, 2)
	}
	kept := bic.Kept(differences, bic.DefaultCutoff)
	return []bic.Workload{method.Projection(pixels, e.Int("images"), kept, kept)}
}

// Work counts the products that the variant makes, so the tuned one has less.
func (p *problem) Work() kernels.Work {
	work := kernels.Work{Unit: kernels.Flop, Double: true}
	for _, w := range Workloads(p.Experiment) {
		work.Amount += w.Flops()
	}
	return work
}

func (p *problem) compute(ctx context.Context, e bic.Engine) (err error) {
	if p.trains() {
		p.model, err = e.Train(ctx, p.faces, p.pairs, bic.DefaultCutoff)
	} else {
		p.distances, err = e.Project(ctx, p.model, p.faces)
	}
	return err
}

// A program is the whole recogniser. Its PPE code copies each product's operands
// and result itself, so Put only says that there are faces to work on.
type program struct {
	*problem
	hasFaces bool
}

func (p *problem) Plan(*cellmodel.Chip) (kernels.Offload, error) { return &program{problem: p}, nil }

func (p *program) Put(*cellmodel.Chip) { p.hasFaces = true }

func (p *program) Run(ppe *cellmodel.PPE) kernels.Outcome {
	o := newMultiplier(ppe, p.Experiment)
	if !p.hasFaces {
		for _, w := range Workloads(p.Experiment) {
			o.follow(w)
		}
	} else if err := p.compute(context.Background(), engine(o.variant, o)); err != nil {
		ppe.Fail(err)
	}
	return o.outcome()
}

func (p *program) Get(*cellmodel.Chip) {}

func (p *problem) Native() (kernels.Native, error) {
	e := engine(p.Variant(), bic.Host{Threads: p.Threads(), Plain: p.Variant() == "reference"})
	// A failure leaves outputs that Verify refuses.
	return kernels.Native{Run: func() { _ = p.compute(context.Background(), e) }}, nil
}

// Verify repeats the work natively, with each image projected once. On the
// host, where that is what the tuned variant does, it uses the textbook loops.
func (p *problem) Verify() error {
	const tolerance = 1e-9
	want := *p
	plain := p.OnHost() && p.Variant() == "tuned"
	if err := want.compute(context.Background(), bic.Engine{Multiplier: bic.Host{Plain: plain}}); err != nil {
		return err
	}
	if !p.trains() {
		if worst := Disagreement(p.distances, want.distances); !(worst <= tolerance) {
			return fmt.Errorf("a distance is off by %.2g of itself", worst)
		}
		return nil
	}
	for _, pair := range [][2]bic.Subspace{{p.model.Intra, want.model.Intra}, {p.model.Extra, want.model.Extra}} {
		got, want := pair[0], pair[1]
		if got.Basis.Cols != want.Basis.Cols || !(floats.Distance(got.Values, want.Values, math.Inf(1)) <= tolerance*want.Values[0]) {
			return fmt.Errorf("the eigenvalues are %.9g, not %.9g", got.Values, want.Values)
		}
		for j := range want.Basis.Cols {
			if cosine := floats.Dot(got.Basis.Col(j), want.Basis.Col(j)); !(math.Abs(math.Abs(cosine)-1) <= tolerance) {
				return fmt.Errorf("eigenvector %d is at a cosine of %g to the right one", j, cosine)
			}
		}
	}
	return nil
}

// Disagreement is the largest relative difference between two sets of distances.
func Disagreement(got, want bic.Distances) (worst float64) {
	if len(got.ML.Data) != len(want.ML.Data) {
		return math.Inf(1)
	}
	for i := range want.ML.Data {
		worst = max(worst, math.Abs(got.ML.Data[i]/want.ML.Data[i]-1), math.Abs(got.MAP.Data[i]/want.MAP.Data[i]-1))
	}
	return worst
}
