package biccell

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConformance(t *testing.T) {
	kerneltest.Conform(t, Kernel, "case=train/differences=5/spes=2", "case=project/differences=5/images=5/spes=3")
}

// A recorder keeps the products that an Engine announces and those it makes.
type recorder struct {
	bic.Host
	announced, made [][]bic.Shape
}

func (r *recorder) Begin(w bic.Workload) {
	for _, step := range w.Steps {
		r.announced = append(r.announced, slices.Repeat([][]bic.Shape{step.Products}, step.Times)...)
	}
}

func (r *recorder) Multiply(products ...bic.Product) error {
	var shapes []bic.Shape
	for _, p := range products {
		shapes = append(shapes, p.Shape())
	}
	r.made = append(r.made, shapes)
	return r.Host.Multiply(products...)
}

// Fast mode times the announced products, so they must be the algorithm's.
func TestWorkloadsAreWhatTheEngineDoes(t *testing.T) {
	var faces bic.Faces
	var list bic.List
	for i := range 600 { // more than two panels
		face := bic.Face{Name: fmt.Sprint(i, ".sfi"), Width: 40, Height: 1, Pixels: make([]float32, 40)}
		for j := range face.Pixels {
			face.Pixels[j] = float32((i + 7) * (i + j*j + 3) * (j + 1) % 1009)
		}
		if faces = append(faces, face); i%2 == 1 {
			list = append(list, []string{faces[i-1].Name, face.Name})
		}
	}
	pairs, _ := bic.DrawPairs(list, 12, 1)
	for variant, images := range map[string]int{"unrolled": 9, "tuned": len(faces)} {
		r := new(recorder)
		model, err := engine(variant, r).Train(t.Context(), faces, pairs, bic.DefaultCutoff)
		if err == nil {
			_, err = engine(variant, r).Project(t.Context(), model, faces[:images])
		}
		if err != nil || !reflect.DeepEqual(r.made, r.announced) {
			t.Errorf("%s announced %v, and made %v (%v)", variant, r.announced, r.made, err)
		}
	}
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
