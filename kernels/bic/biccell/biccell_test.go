package biccell

import (
	"context"
	"fmt"
	"testing"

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
	if _, err := Run(t.Context(), e, nil, func(cell bic.Engine) (err error) {
		got, err = studio.Demonstrate(t.Context(), cell, 3)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for i, ranking := range want.Rankings {
		for j, match := range ranking.Matches {
			if other := got.Rankings[i].Matches[j]; other.Name != match.Name {
				t.Errorf("%s: the SPEs rank %s where the host has %s", ranking.Probe, other.Name, match.Name)
			}
		}
	}
}

func Example() {
	e, _ := Kernel.Parse("bic/case=project/variant=tuned")
	r, _ := kernels.Run(context.Background(), e, kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}})
	fmt.Printf("%.1f s\n", r.Seconds)
	// Output: 0.3 s
}
