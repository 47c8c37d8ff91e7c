package warpcell_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/warp/warpcell"
)

// A made-up image is mirrored left to right on two SPEs.
func Example() {
	e, err := warpcell.Kernel.Parse("warp/variant=tuned/spes=2/width=320/height=200")
	if err != nil {
		log.Fatal(err)
	}
	mirror := map[string]string{"matrix": "-1,0,319, 0,1,0, 0,0,1"}
	r, err := kernels.Run(context.Background(), e, kernels.Options{Extras: mirror})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("verified %t in %.1f ms\n", r.Verified, r.Seconds*1e3)
	// Output: verified true in 2.1 ms
}
