package warp_test

import (
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels/warp"
)

// Zoom in twofold. The last column lies half way to the black outside the source.
func Example() {
	src := warp.Plane{Pix: []uint16{100, 200, 300, 400}, Width: 2, Height: 2, Stride: 2}
	dst := warp.NewPlane(4, 3)
	zoom := warp.Matrix{
		0.5, 0, 0,
		0, 0.5, 0,
		0, 0, 1,
	}
	if err := warp.Apply(dst, src, zoom, 0); err != nil {
		log.Fatal(err)
	}
	for y := range dst.Height {
		fmt.Println(dst.Row(y))
	}
	// Output:
	// [100 150 200 100]
	// [200 250 300 150]
	// [300 350 400 200]
}
