package channel

import (
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

func TestSPEsTakeTurnsAtALine(t *testing.T) {
	// The parts of a command's time on a PS3, in cycles.
	const (
		start, snoop, own = 30, 100, 193
		fromCache         = snoop + 16 + 119 // and 2 for each hop
	)
	// A step is one SPE's command. Its times count from the step's beginning.
	type step struct {
		spe    int
		op     mfc.Op
		issued int64
		done   int64
		status uint32
	}
	for _, c := range []struct {
		rule    string
		readers []int // the SPEs that have reserved the line beforehand
		steps   []step
	}{
		{"a cached line is read without the bus", []int{0}, []step{{0, getllar, 0, start, getllarDone}}},
		{"an unshared one is stored without it", []int{0}, []step{{0, putllc, 0, start, putllcDone}}},
		{"a shared one is taken from the others", []int{0, 1}, []step{{0, putllc, 0, start + snoop, putllcDone}}},
		{"the loser of a race fails as the winner stores", []int{0, 1},
			[]step{{0, putllc, 0, start + snoop, putllcDone}, {1, putllc, 1, start + snoop, putllcFailed}}},
		{"stores go in the order of asking, each keeping the line", nil, []step{
			{2, putlluc, 0, start + snoop, putllucDone},
			{0, putlluc, 1, start + own + snoop, putllucDone},
			{1, putlluc, 2, start + 2*own + snoop, putllucDone},
		}},
		{"a read waits until a store gives up the line", nil,
			[]step{
				{0, putlluc, 0, start + snoop, putllucDone},
				{1, getllar, 1, start + own + fromCache + 2, getllarDone},
			}},
		{"reads are snooped one at a time", []int{0},
			[]step{
				{1, getllar, 0, start + fromCache + 2, getllarDone},
				{2, getllar, 1, start + snoop + fromCache + 4, getllarDone},
			}},
		{"a store waits for a read's data", []int{0},
			[]step{
				{1, getllar, 0, start + fromCache + 2, getllarDone},
				{0, putllc, 1, start + fromCache + 2 + snoop, putllcDone},
			}},
	} {
		const begin = 10_000
		ps3, _ := machine.Preset("ps3")
		chip := hardware.New(ps3, hardware.Options{OpenMemory: true})
		var lines Lines
		program := func(s *hardware.SPE) {
			u := New(s, &lines)
			*s.Core.Latch(isa.EAL) = 0x10000
			if slices.Contains(c.readers, s.ID) {
				u.issue(getllar)
				u.read(isa.RdAtomicStat)
			}
			for _, want := range c.steps {
				if want.spe != s.ID {
					continue
				}
				s.Spend(trace.SingleIssue, begin+want.issued-s.Now, "delay")
				u.issue(want.op)
				status := u.read(isa.RdAtomicStat)
				if done := s.Now - begin; done != want.done || status != want.status {
					t.Errorf("%s: %+v ends at %d with status %d", c.rule, want, done, status)
				}
			}
		}
		err := chip.Run(t.Context(), func() {
			for id := range 3 {
				s := chip.SPE(id)
				s.Start(0, func() { program(s) })
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
