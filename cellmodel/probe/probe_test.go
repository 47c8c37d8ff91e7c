package probe

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/data"
)

func preset(t *testing.T, name string) machine.Machine {
	t.Helper()
	m, err := machine.Preset(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAgainstHardware(t *testing.T) {
	measurements := data.Hardware()
	if len(measurements) != len(All) {
		t.Errorf("%d probes have %d measurements", len(All), len(measurements))
	}
	var misses []float64 // of data movement
	for _, m := range measurements {
		p, ok := Find(m.Experiment)
		if !ok || p.Unit != m.Metric {
			t.Fatalf("no probe gives %s in %s", m.Experiment, m.Metric)
		}
		got, err := p.Run(t.Context(), preset(t, m.Machine))
		if err != nil {
			t.Fatal(err)
		}
		miss := got/m.Nearest(got) - 1
		t.Logf("%-22s %8.2f %-6s %+5.1f%%", p.Name, got, p.Unit, 100*miss)
		tolerance := 0.0 // a loop's cycles are exact
		if p.Unit != "cycles" {
			tolerance = 0.12
			misses = append(misses, math.Abs(miss))
		}
		if math.Abs(miss) > tolerance {
			t.Errorf("%s: %g %s, where the hardware gives %g", p.Name, got, p.Unit, m.Nearest(got))
		}
	}
	var mean float64
	for _, miss := range misses {
		mean += miss / float64(len(misses))
	}
	t.Logf("mean error %.1f%%", 100*mean)
	if mean > 0.04 {
		t.Error("the mean error is over 4%")
	}
}

// Chen, Raghavan, Dale and Iwata timed four pairs of SPEs in seven patterns. Their
// rates are recalled here, not read, so they stay out of package data and the report.
func TestAnSPEsPlaceMatters(t *testing.T) {
	for _, c := range []struct {
		partners []int
		recalled float64 // GB/s
	}{
		{[]int{2, 3, 0, 1, 6, 7, 4, 5}, 186},
		{[]int{4, 5, 6, 7, 0, 1, 2, 3}, 197},
		{[]int{1, 0, 3, 2, 5, 4, 7, 6}, 197},
		{[]int{3, 2, 1, 0, 7, 6, 5, 4}, 197},
		{[]int{6, 7, 4, 5, 2, 3, 0, 1}, 197},
		{[]int{7, 6, 5, 4, 3, 2, 1, 0}, 78}, // six hops apart
		{[]int{5, 4, 7, 6, 1, 0, 3, 2}, 95}, // five hops apart
	} {
		low, high := 0.9*c.recalled, 1.1*c.recalled
		if c.recalled < 100 {
			high = 115
		}
		got, err := Stream{SPEs: 8, Size: large, Depth: 8, Partners: c.partners}.Bandwidth(t.Context(), preset(t, "qs20"))
		t.Logf("%v: %.1f GB/s", c.partners, got)
		if err != nil || got < low || got > high {
			t.Errorf("partners %v: %.1f GB/s, %v; want %.0f to %.0f", c.partners, got, err, low, high)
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
