package cellmodel

import (
	"path"
	"runtime"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// With several SPEs, each one's wait passes while another's control code runs.
func TestProfilePutsEachWaitAtItsLine(t *testing.T) {
	const bytes = 16 << 10
	var profile trace.Profile
	c := newChip(t, "ps3", Options{Profile: &profile})
	data := c.Alloc(bytes)
	want := map[int]int64{} // cycles of DMA wait, by line
	err := c.Run(t.Context(), func(ppe *PPE) {
		ppe.Offload(4, func(s *SPE) {
			var counted int64
			count := func() { // what the line above the caller's has waited
				_, _, line, _ := runtime.Caller(1)
				want[line-1] += s.clock.Stats.Cycles[trace.DMAWait] - counted
				counted = s.clock.Stats.Cycles[trace.DMAWait]
			}
			ls := s.Alloc(bytes)
			for range 20 {
				s.Get(ls, data, bytes, 0)
				s.Put(s.Alloc(128), data, 128, 1)
				s.Wait(0, 1)
				count()
				s.Put(ls, data, 1024, 0)
				s.Wait(0)
				count()
			}
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	for site, sample := range profile.Samples {
		if path.Base(site.File) != "profile_test.go" && sample.Cycles != (trace.Breakdown{}) {
			t.Errorf("the profile names %+v", site)
		}
		want[site.Line] -= sample.Cycles[trace.DMAWait]
	}
	for line, missing := range want {
		if missing != 0 {
			t.Errorf("line %d waited %d cycles more than the profile says", line, missing)
		}
	}
}

func TestProfileNamesTheWaitAfterAProgramsEnd(t *testing.T) {
	var profile trace.Profile
	c := newChip(t, "ps3", Options{Profile: &profile})
	data := c.Alloc(1024)
	err := c.Run(t.Context(), func(ppe *PPE) {
		ppe.Offload(2, func(s *SPE) { s.Put(s.Alloc(1024), data, 1024, 0) })
	})
	last := profile.Samples[trace.Site{Routine: "end of program [DMA wait]"}]
	if err != nil || last.Cycles[trace.DMAWait] == 0 {
		t.Errorf("got %v and %v", err, profile.Samples)
	}
}

func TestProfileAccountsForEveryCycle(t *testing.T) {
	for _, mode := range []Mode{Exact, Fast} {
		var p trace.Profile
		c := newChip(t, "ps3", Options{Mode: mode, Profile: &p})
		ea := c.Alloc(1024)
		var region trace.Region
		c.Run(t.Context(), func(ppe *PPE) {
			region = ppe.Offload(2, func(s *SPE) {
				ls := s.Alloc(1024)
				for i := range s.Repeat(200, 2) {
					s.Get(ls, ea, 1024, 0)
					s.Wait(0)
					s.Call(increment, ls, 8+i%2)
				}
			})
		})
		var sum Stats
		for _, sample := range p.Samples {
			sum.Add(&Stats{Cycles: sample.Cycles, Instructions: sample.Instructions}, 1)
		}
		want := region.Total()
		want.Cycles[trace.Idle] = 0
		if sum.Cycles != want.Cycles || sum.Instructions != want.Instructions {
			t.Errorf("%v: the profile has %+v, and the run %+v", mode, sum, want)
		}
	}
}
