package dwtcell

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/kernels/kerneltest"
)

var (
	cases      = Kernel.Cases
	directions = []string{"forward", "inverse"}
)

func TestConformance(t *testing.T) {
	for _, c := range cases {
		for _, direction := range directions {
			for _, size := range []string{
				"width=70/height=45/planes=3/levels=3/spes=3",
				"width=1/height=9/planes=1/levels=9/x0=1/spes=2",
				"width=33/height=1/planes=2/levels=9/y0=3/spes=1",
				"width=1/height=1/planes=1/spes=1",
				"width=4131/height=3/planes=1/levels=1/x0=1/y0=1/spes=16",
			} {
				kerneltest.Conform(t, Kernel, fmt.Sprintf("case=%s/direction=%s/%s", c, direction, size))
			}
		}
	}
}

func TestRandomShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		kerneltest.Conform(t, Kernel, fmt.Sprintf("case=%s/direction=%s/variant=%s/spes=%d/width=%d/height=%d/planes=%d/levels=%d/x0=%d/y0=%d",
			cases[rng.IntN(2)], directions[rng.IntN(2)], variants[rng.IntN(len(variants))].name, 1+rng.IntN(4),
			1+rng.IntN(1<<rng.IntN(10)), 1+rng.IntN(1<<rng.IntN(7)), 1+rng.IntN(2), rng.IntN(7), rng.IntN(9), rng.IntN(9)))
	}
}
