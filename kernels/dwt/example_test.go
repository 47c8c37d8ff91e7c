package dwt_test

import (
	"fmt"
	"image"
	"log"

	"github.com/cellbench/cellbench/kernels/dwt"
)

// One level of the lossless transform of a row, and back.
func Example() {
	row := dwt.Plane[int32]{
		Pix:    []int32{10, 12, 14, 16, 18, 40, 22, 24, 26},
		Stride: 9,
		Rect:   image.Rect(0, 0, 9, 1),
	}
	bands := dwt.NewPlane[int32](row.Rect)
	if err := dwt.Forward(bands, row, 1, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println("low", bands.Pix[:5], "high", bands.Pix[5:])

	if err := dwt.Inverse(bands, bands, 1, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(bands.Pix)
	// Output:
	// low [10 14 23 27 26] high [0 0 20 0]
	// [10 12 14 16 18 40 22 24 26]
}

func ExampleBands() {
	for _, b := range dwt.Bands(image.Rect(0, 0, 7, 5), 1) {
		fmt.Println(b.Orientation, b.Rect)
	}
	// Output:
	// HL (4,0)-(7,3)
	// LH (0,3)-(4,5)
	// HH (4,3)-(7,5)
	// LL (0,0)-(4,3)
}
