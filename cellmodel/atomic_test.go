package cellmodel

import (
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/isa"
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
			[]step{{0, putlluc, 0, start + snoop, putllucDone}, {1, getllar, 1, start + own + fromCache + 2, getllarDone}}},
		{"reads are snooped one at a time", []int{0},
			[]step{{1, getllar, 0, start + fromCache + 2, getllarDone}, {2, getllar, 1, start + snoop + fromCache + 4, getllarDone}}},
		{"a store waits for a read's data", []int{0},
			[]step{{1, getllar, 0, start + fromCache + 2, getllarDone}, {0, putllc, 1, start + fromCache + 2 + snoop, putllcDone}}},
	} {
		const begin = 10_000
		chip := newChip(t, "ps3", Options{})
		line := chip.Alloc(Line)
		offload(t, chip, 3, func(s *SPE) {
			origin := s.Now()
			command := mfc.Command{Op: getllar, Transfer: mfc.Transfer{LS: s.Alloc(Line), EA: uint64(line)}}
			if slices.Contains(c.readers, s.ID) {
				s.issue(&command)
				s.readChannel(isa.RdAtomicStat)
			}
			for _, want := range c.steps {
				if want.spe != s.ID {
					continue
				}
				s.Work("delay", origin+begin+want.issued-s.Now())
				command.Op = want.op
				s.issue(&command)
				status := s.readChannel(isa.RdAtomicStat)
				if done := s.Now() - origin - begin; done != want.done || status != want.status {
					t.Errorf("%s: %+v ends at %d with status %d", c.rule, want, done, status)
				}
			}
		})
	}
}
