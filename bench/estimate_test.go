package bench

import (
	"testing"
	"time"
)

func TestEstimateAllowsForTheInterpreter(t *testing.T) {
	t.Setenv("CELLBENCH_TRANSLATE", "off")
	e, err := Parse("rng/spes=1/n=100000")
	if err != nil {
		t.Fatal(err)
	}
	instructions, took, err := Estimate(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	least := time.Duration(instructions * nsPerInterpreted)
	if took < least {
		t.Errorf("%d interpreted instructions are estimated at %v, want at least %v", instructions, took, least)
	}
}
