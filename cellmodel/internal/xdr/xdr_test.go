package xdr

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

func TestAccesses(t *testing.T) {
	const read = 0 // in place of a size
	type access struct {
		at   int64
		line uint64
		size int // of a write
		done int64
	}
	// Unless a case says otherwise, a slot is 16 cycles and nothing is added to it.
	const slot = 16
	for _, c := range []struct {
		rule     string
		changes  []string
		accesses []access
	}{
		{"an idle memory adds no wait", nil, []access{{0, 0, read, slot}, {1001, 1, read, 1001 + slot}}},
		{"a read has its latency", []string{"latency_ns = 50"},
			[]access{{0, 0, read, slot + 160}, {0, 1, Line, 2 * slot}}},
		{"a write has its own", []string{"write_ns = 15"}, []access{{0, 0, Line, slot + 48}, {0, 1, read, 2 * slot}}},
		{"one line goes at a time", nil, []access{{0, 0, read, slot}, {0, 1, read, 2 * slot}, {0, 2, read, 3 * slot}}},
		{"refresh lengthens each slot", []string{"refresh_share = 0.2"}, []access{{0, 0, read, 20}, {0, 1, read, 40}}},
		{"a read holds its bank for 8 slots", nil, []access{{0, 0, read, slot}, {0, 16, read, 9 * slot}}},
		{"banks may be any number", []string{"banks = 3"}, []access{{0, 1, read, slot}, {0, 4, read, 9 * slot}}},
		{"a write holds it for 11", nil, []access{{0, 0, Line, slot}, {0, 16, Line, 12 * slot}}},
		{"a request overtakes one that waits for its bank", nil,
			[]access{{0, 0, read, slot}, {0, 16, read, 9 * slot}, {0, 1, read, 2 * slot}}},
		{"a part of a line is read before it is written", nil, []access{{0, 0, Line - 16, 9 * slot}}},
		{"a batch of writes among reads turns the bus twice", nil,
			[]access{{0, 0, read, slot}, {0, 1, Line, 2 * slot}, {0, 2, read, (3 + 2*3) * slot}}},
		{"only the first write of a batch turns it", []string{"write_batch = 2"}, []access{
			{0, 0, Line, slot}, {0, 1, read, 2 * slot}, {0, 2, Line, 3 * slot},
			{0, 3, Line, 4 * slot}, {0, 4, read, (5 + 2*3) * slot},
		}},
		{"writes alone never turn it", []string{"write_batch = 1"},
			[]access{{0, 0, Line, slot}, {0, 1, Line, 2 * slot}, {0, 2, Line, 3 * slot}}},
	} {
		m, err := machine.Preset("ps3")
		if err != nil {
			t.Fatal(err)
		}
		m.Memory.RefreshShare, m.Memory.LatencyNs, m.Memory.WriteNs = 0, 0, 0
		for _, change := range c.changes {
			key, value, _ := strings.Cut(change, "=")
			if err := m.Set("memory."+key, value); err != nil {
				t.Fatal(err)
			}
		}
		memory := New(&m)
		for _, a := range c.accesses {
			var got int64
			if a.size == read {
				got = memory.Access(a.at, a.line*Line, Line, Read)
			} else {
				got = memory.Access(a.at, a.line*Line, a.size, Write)
			}
			if got != a.done {
				t.Errorf("%s: %+v is done at %d", c.rule, a, got)
			}
		}
	}
}
