package biccell

import (
	"context"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConformance(t *testing.T) {
	kerneltest.Conform(t, Kernel, "case=train/differences=5/spes=2", "case=project/differences=5/images=5/spes=3")
}

func TestDecisionsAreTheHosts(t *testing.T) {
	studio := bic.Studio{People: 30, Shots: 4, Seed: 1}
	want, err := studio.Demonstrate(t.Context(), bic.Engine{}, 3)
	if err != nil {
		t.Fatal(err)
	}
	var got bic.Identification
	e, _ := Kernel.Parse("bic/variant=tuned")
	_, err = Run(t.Context(), e, nil, func(cell bic.Engine) (err error) {
		got, err = studio.Demonstrate(t.Context(), cell, 3)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, ranking := range want.Rankings {
		for j, match := range ranking.Matches {
			other := got.Rankings[i].Matches[j]
			if other.Name != match.Name {
				t.Errorf("%s: the SPEs rank %s where the host has %s", ranking.Probe, other.Name, match.Name)
			}
		}
	}
}

func TestRunPlacesMemoryAsTheExperimentSays(t *testing.T) {
	cycles := func(memory string) int64 {
		e, err := Kernel.Parse("bic/variant=tuned/machine=qs20/spes=2/memory=" + memory)
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := Run(t.Context(), e, nil, func(cell bic.Engine) error {
			_, err := bic.Studio{People: 3, Shots: 3}.Demonstrate(t.Context(), cell, 3)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return outcome.Region.Cycles()
	}
	first, interleaved := cycles("first"), cycles("interleaved")
	if first == interleaved {
		t.Errorf("both placements take %d cycles", first)
	}
}

func Example() {
	e, _ := Kernel.Parse("bic/case=project/variant=tuned")
	r, _ := kernels.Run(context.Background(), e, kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}})
	fmt.Printf("%.1f s\n", r.Seconds)
	// Output: 0.3 s
}

func TestVerifyRejectsACorruptOutput(t *testing.T) {
	const centre = pixels/2 + bic.Width/2
	for name, c := range map[string]struct {
		program string
		number  func(*problem) *float64
	}{
		"mean":        {"train", func(p *problem) *float64 { return &p.model.Extra.Mean[centre] }},
		"eigenvalue":  {"train", func(p *problem) *float64 { return &p.model.Intra.Values[1] }},
		"eigenvector": {"train", func(p *problem) *float64 { return &p.model.Extra.Basis.Col(1)[centre] }},
		"ML":          {"project", func(p *problem) *float64 { return &p.distances.ML.Data[1] }},
		"MAP":         {"project", func(p *problem) *float64 { return &p.distances.MAP.Data[2] }},
	} {
		keys := "machine=host/differences=5/images=3/case=" + c.program
		p := kerneltest.Solve(t, Kernel, keys, kernels.Options{}).(*problem)
		for _, factor := range []float64{1.01, math.NaN()} {
			*c.number(p) *= factor
			if p.Verify() == nil {
				t.Errorf("a wrong %s passes, times %g", name, factor)
			}
		}
	}
}

// Adding an orthogonal vector leaves an eigenvector's inner product with the right one at 1.
func TestVerifyRejectsAMixOfEigenvectors(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/differences=5/case=train", kernels.Options{}).(*problem)
	basis := p.model.Intra.Basis
	floats.Add(basis.Col(0), basis.Col(1))
	if p.Verify() == nil {
		t.Error("the sum of two eigenvectors passes for the first")
	}
}

// A turn by 1e-5 changes both the length and the cosine by less than the tolerance.
func TestVerifyRejectsASlightlyTurnedEigenvector(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/differences=5/case=train", kernels.Options{}).(*problem)
	basis := p.model.Intra.Basis
	floats.AddScaled(basis.Col(0), 1e-5, basis.Col(1))
	if p.Verify() == nil {
		t.Error("an eigenvector with five right digits passes")
	}
}
