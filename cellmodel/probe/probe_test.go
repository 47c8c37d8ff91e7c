package probe

import (
	"context"
	"fmt"
	"math"
	"strings"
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
		stream := Stream{SPEs: 8, Size: maxSize, Depth: 8, Partners: c.partners}
		got, err := stream.Bandwidth(t.Context(), preset(t, "qs20"))
		t.Logf("%v: %.1f GB/s", c.partners, got)
		if err != nil || got < low || got > high {
			t.Errorf("partners %v: %.1f GB/s, %v; want %.0f to %.0f", c.partners, got, err, low, high)
		}
	}
}

// Each parameter of data movement must show in the time of some stream or atomic probe.
func TestEveryParameterOfDataMovementMatters(t *testing.T) {
	runs := []measure{
		Stream{SPEs: 1, Size: 64, Depth: 1, Put: true}.Bandwidth,
		Stream{SPEs: 1, Size: 128, Depth: 1}.Bandwidth,
		Stream{SPEs: 1, Size: maxSize, Put: true}.Bandwidth,
		Stream{SPEs: 1, Size: 128, Depth: 1, Partners: []int{8}}.Bandwidth,
		Stream{SPEs: 8, Size: maxSize, Partners: []int{2, 3, 0, 1, 6, 7, 4, 5}}.Bandwidth,
		Stream{SPEs: 8, Size: maxSize, Partners: []int{4, 5, 6, 7, 0, 1, 2, 3}}.Bandwidth,
		Stream{SPEs: 4, Size: 64, Put: true}.Bandwidth,
		contended("store.s", 2),
	}
	result := func(m machine.Machine, run int) float64 {
		value, err := runs[run](t.Context(), m)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	base := preset(t, "qs20")
	var before []float64
	for run := range runs {
		before = append(before, result(base, run))
	}
	// These streams have no lists; package mfc tests mfc.list_cycles.
	for _, change := range strings.Fields(`
		mfc.queue_depth=1 mfc.outstanding=8 mfc.start_cycles=0 mfc.turn_requests=1 mfc.own_cycles=400
		eib.spe_order=0-1-2-3-4-5-6-7 eib.directions=1 eib.rings_each_way=1 eib.ring_bytes=8 eib.ring_transfers=1
		eib.sections=1 eib.gap_cycles=0 eib.command_cycles=8 eib.coherent_cycles=50
		eib.command_latency=0 eib.data_latency=0
		memory.peak_gbs=10 memory.refresh_share=0.5 memory.banks=2 memory.bank_lines=20 memory.recovery_lines=20
		memory.latency_ns=0 memory.write_ns=0 memory.write_batch=2 memory.turn_lines=50 link.gbs=1 link.latency_ns=0`) {
		m := base
		key, value, _ := strings.Cut(change, "=")
		if err := m.Set(key, value); err != nil {
			t.Fatal(err)
		}
		matters := false
		for run := 0; run < len(runs) && !matters; run++ {
			matters = math.Abs(result(m, run)/before[run]-1) > 0.02
		}
		if !matters {
			t.Errorf("%s changes no time", change)
		}
	}
}

func TestSixteenSPEsOnEachChip(t *testing.T) {
	m := preset(t, "qs20")
	m.SPEsPerChip = machine.MaxSPEsPerChip
	got, err := Stream{SPEs: machine.MaxSPEs, Size: maxSize, Depth: 2}.Bandwidth(t.Context(), m)
	want := 2 * m.Memory.PeakGBs * (1 - m.Memory.RefreshShare)
	if err != nil || math.Abs(got/want-1) > 0.01 {
		t.Errorf("%.1f GB/s, %v; two memories give %.1f", got, err, want)
	}
}

func TestBadStreamsAreRefused(t *testing.T) {
	for want, s := range map[string]Stream{
		"1 to 6 SPEs":      {SPEs: 7, Size: 16},
		"1 to 16384 bytes": {SPEs: 1},
		"multiple of 16":   {SPEs: 1, Size: 24},
		"depth is 0 to 32": {SPEs: 1, Size: 16, Depth: 33},
		"1 partners":       {SPEs: 2, Size: 16, Partners: []int{1}},
		"no SPE 6":         {SPEs: 1, Size: 16, Partners: []int{6}},
	} {
		_, err := s.Bandwidth(t.Context(), preset(t, "ps3"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", s, err, want)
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

func TestADepthBeyondTheQueueAddsNoLatency(t *testing.T) {
	m := preset(t, "ps3")
	latencyAt := func(depth int) float64 {
		ns, err := Stream{SPEs: 1, Size: maxSize, Depth: depth}.Latency(t.Context(), m)
		if err != nil {
			t.Fatal(err)
		}
		return ns
	}
	full := latencyAt(m.MFC.QueueDepth)
	beyond := latencyAt(2 * m.MFC.QueueDepth)
	if math.Abs(beyond/full-1) > 0.05 {
		t.Errorf("%.0f ns at twice the queue's depth, and %.0f ns with a full queue", beyond, full)
	}
}
