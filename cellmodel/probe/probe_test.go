package probe

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

func TestAgainstAPS3(t *testing.T) {
	measured := map[string]struct{ value, tolerance float64 }{
		"branch-unhinted": {30, 0}, "branch-hinted": {17, 0},
		"memory-get": {22.83, 0.1}, "memory-put": {22.13, 0.1}, "local-store-get": {23.6, 0.1},
	}
	ps3, _ := machine.Preset("ps3")
	for _, p := range All {
		got, err := p.Run(t.Context(), ps3)
		if want := measured[p.Name]; err != nil || math.Abs(got/want.value-1) > want.tolerance {
			t.Errorf("%s: %g %s, %v; a PS3 gives %g", p.Name, got, p.Unit, err, want.value)
		}
	}
}

func Example() {
	ps3, _ := machine.Preset("ps3")
	p := All[0]
	value, _ := p.Run(context.Background(), ps3)
	fmt.Printf("%s: %g %s\n", p.Summary, value, p.Unit)
	// Output: a loop of 12 instructions with no hint: 30 cycles
}
