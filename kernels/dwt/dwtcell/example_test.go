package dwtcell_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/dwt/dwtcell"
)

// Lifting in both directions at once saves three trips through memory in five.
func Example() {
	for _, variant := range []string{"unrolled", "tuned"} {
		e, err := dwtcell.Kernel.Parse("dwt/width=512/height=512/planes=1/levels=1/spes=2/variant=" + variant)
		if err != nil {
			log.Fatal(err)
		}
		r, err := kernels.Run(context.Background(), e, kernels.Options{})
		if err != nil {
			log.Fatal(err)
		}
		moved, _ := r.Metric("megabytes-moved")
		fmt.Printf("%s: %.0f MB, verified %t\n", variant, moved, r.Verified)
	}
	// Output:
	// unrolled: 5 MB, verified true
	// tuned: 2 MB, verified true
}
