package spurand

import (
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

func TestNormalsEqualPlainGo(t *testing.T) {
	m, err := machine.Preset("qs20")
	if err != nil {
		t.Fatal(err)
	}
	for method := range rng.Method(len(rng.Methods)) {
		for style := range kit.Style(len(kit.Variants)) {
			simulation := rng.Simulation{Paths: 20 * Block, Seed: 9, Method: method, Streams: 2}
			o := MonteCarlo{Simulation: simulation, Style: style}
			o.Walk = func(w *Walker) {
				var got [Block]float32
				var want rng.Block
				buffer := w.Alloc(BlockBytes)
				plain := rng.NewNormals(rng.Stream(o.Seed, w.ID), method)
				for range w.Batches() {
					w.Normals(buffer)
					cellmodel.Load(w.SPE, buffer, got[:])
					plain.Fill(&want)
					for i, z := range want {
						// A small radius is the root of a difference from 1.
						radius := math.Hypot(z, want[i^1])
						if math.Abs(float64(got[i])-z) > 1e-6*(radius+1/radius) {
							t.Errorf("%v, %v: variate %d is %g, not %g", method, style, i, got[i], z)
							return
						}
					}
				}
			}
			chip := cellmodel.New(m, cellmodel.Options{})
			if _, err := kernels.Simulate(t.Context(), chip, o.Plan(chip)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestZeroStreamsMeansOne(t *testing.T) {
	m, err := machine.Preset("qs20")
	if err != nil {
		t.Fatal(err)
	}
	const paths = 2 * Block
	simulation := rng.Simulation{Paths: paths, Streams: 0}
	drawn := map[int]int{} // paths, by SPE
	walk := func(w *Walker) {
		for size := range w.Batches() {
			drawn[w.ID] += size
		}
	}
	chip := cellmodel.New(m, cellmodel.Options{})
	offload := MonteCarlo{Simulation: simulation, Walk: walk}.Plan(chip)
	if _, err := kernels.Simulate(t.Context(), chip, offload); err != nil {
		t.Fatal(err)
	}
	if len(drawn) != 1 || drawn[0] != paths {
		t.Errorf("the paths drawn by each SPE are %v, want all %d on SPE 0", drawn, paths)
	}
}

func TestChecksCatchABias(t *testing.T) {
	c := Check{Exact: rng.Expectation{Mean: 10, Deviation: 15}, Largest: 400, Rounding: 1e-4}
	right := rng.Estimate{Mean: 10, StandardError: 0.015}
	for _, wrong := range []rng.Estimate{{Mean: 10.2, StandardError: 0.015}, {Mean: math.NaN()}} {
		if c.Against(wrong, 1e6) == nil || c.Replayed(wrong, right, 1e6, 100) == nil {
			t.Errorf("%+v passes", wrong)
		}
	}
	if c.Replayed(rng.Estimate{Mean: 10, StandardError: 0.016}, right, 1e6, 100) == nil {
		t.Error("a wrong standard error passes")
	}
}
