package eib

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

// qs20 returns that machine with some "key = value" lines, and with no data latency,
// so that a transfer takes 16 cycles for its beats and 2 for each hop.
func qs20(t *testing.T, changes ...string) *machine.Machine {
	t.Helper()
	m, err := machine.Parse(strings.Join(changes, "\n"), "qs20")
	if err != nil {
		t.Fatal(err)
	}
	m.EIB.DataLatency = 0
	return &m
}

func TestCommandsPassOneBus(t *testing.T) {
	m := qs20(t)
	b := New(m.EIB, NewLayout(m))
	got := []int64{
		b.Command(0, false), b.Command(0, true), b.Command(0, true), b.Command(0, false), b.Command(50, false),
	}
	// The next may go 2 cycles after a command to a local store, and 4 after a coherent one.
	if want := []int64{100, 102, 106, 110, 150}; !slices.Equal(got, want) {
		t.Errorf("the snoops end at %v, want %v", got, want)
	}
}

func TestTransfers(t *testing.T) {
	type transfer struct {
		ready    int64
		from, to Unit
		arrives  int64
	}
	const oneRingEachWay = "eib.rings_each_way = 1"
	for _, c := range []struct {
		rule      string
		changes   []string
		transfers []transfer
	}{
		{"an idle bus adds no wait", nil, []transfer{{0, 1, 2, 18}, {105, 1, 2, 123}}},
		{"data go the shorter way", nil, []transfer{{0, 1, 10, 22}, {100, 10, 1, 122}, {200, 1, 7, 228}}},
		{"a unit sends one at a time", nil, []transfer{{0, 3, 4, 18}, {0, 3, 2, 16 + 18}}},
		{"a unit receives one at a time", nil, []transfer{{0, 4, 3, 18}, {0, 2, 3, 16 + 18}}},
		{"a unit sends and receives at once", nil, []transfer{{0, 3, 4, 18}, {0, 4, 3, 18}}},
		{"the memory controller's port is no limit", nil,
			[]transfer{{0, MIC, 1, 18}, {0, MIC, 2, 20}, {0, MIC, 10, 20}}},
		{"a later request takes an earlier gap", nil, []transfer{{160, 1, 2, 178}, {0, 1, 2, 18}}},
		{"a third transfer over one section waits for the beats and the gap", nil,
			[]transfer{{0, 0, 3, 22}, {0, 1, 4, 22}, {0, 2, 5, 18 + 22}}},
		{"transfers in different quarters share a ring", []string{oneRingEachWay},
			[]transfer{{0, 1, 2, 18}, {0, 3, 4, 18}}},
		{"transfers that touch one quarter do not, though their hops differ", []string{oneRingEachWay},
			[]transfer{{0, 1, 3, 20}, {0, 4, 5, 18 + 18}}},
		{"with a section for each unit, they do", []string{oneRingEachWay, "eib.sections = 12"},
			[]transfer{{0, 1, 3, 20}, {0, 4, 5, 18}}},
		{"a ring carries three transfers", []string{oneRingEachWay},
			[]transfer{{0, 1, 2, 18}, {0, 3, 4, 18}, {0, 7, 8, 18}, {0, 9, 10, 18 + 18}}},
		{"opposite units use either direction", []string{oneRingEachWay},
			[]transfer{{0, 1, 7, 28}, {0, 2, 8, 28}, {0, 3, 9, 18 + 28}}},
		{"a single ring may take the long way", []string{oneRingEachWay, "eib.directions = 1"},
			[]transfer{{0, 2, 1, 16 + 22}, {0, 3, 4, 18 + 18}}},
		{"wider rings take fewer beats", []string{"eib.ring_bytes = 32"}, []transfer{{0, 1, 2, 10}, {0, 1, 2, 8 + 10}}},
		{"a part of a beat counts as one", []string{"eib.ring_bytes = 48"}, []transfer{{0, 1, 2, 8}}},
	} {
		m := qs20(t, c.changes...)
		b := New(m.EIB, NewLayout(m))
		for _, x := range c.transfers {
			if got := b.Transfer(x.ready, b.Route(x.from, x.to)); got != x.arrives {
				t.Errorf("%s: %+v arrives at %d", c.rule, x, got)
			}
		}
	}
}

func TestLayouts(t *testing.T) {
	for change, want := range map[string]Layout{
		"":                                  {SPEs: []Unit{1, 10, 2, 9, 3, 8, 4, 7}, BIF: 5, units: 12},
		"preset = 'ps3'":                    {SPEs: []Unit{1, 2, 3, 7, 8, 9}, BIF: 5, units: 12},
		"spes_per_chip = 2":                 {SPEs: []Unit{1, 10}, BIF: 5, units: 12},
		"spes_per_chip = 10":                {SPEs: []Unit{1, 12, 2, 11, 3, 10, 4, 9, 5, 8}, BIF: 6, units: 14},
		"eib.spe_order = '4-5-6-7-3-2-1-0'": {SPEs: []Unit{10, 9, 8, 7, 1, 2, 3, 4}, BIF: 5, units: 12},
	} {
		got := NewLayout(qs20(t, change))
		if !slices.Equal(got.SPEs, want.SPEs) || got.BIF != want.BIF || got.units != want.units {
			t.Errorf("%q gives %+v, want %+v", change, got, want)
		}
	}
}
