package cellmodel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// randomDMA runs seeded commands, waits and computations on some SPEs, whose MFCs are watched from one of the steps
// on. It returns each SPE's time after each step.
func randomDMA(t *testing.T, seed uint64, spes, steps, watchFrom int) []int64 {
	c := newChip(t, "qs20", Options{Mode: Fast, AllDMA: true})
	ea := c.Alloc(1 << 20)
	times := make([][]int64, spes)
	offload(t, c, spes, func(s *SPE) {
		random := rand.New(rand.NewPCG(seed, uint64(s.ID)))
		ls := s.Alloc(MaxDMA)
		list := s.NewList(3)
		list.Add(ea, 400)
		list.Add(ea.Add(8192), 16)
		if seed%2 == 0 {
			list.Add(LocalEA(1, 0), Line)
		}
		for step := range steps {
			if step == watchFrom {
				s.unit.MFC.Watch()
			}
			group := Tag(random.IntN(4))
			tag := []Tag{group, group, group, group, group, group.Fenced(), group.Barrier()}[random.IntN(5+int(seed%3))]
			at := ea.Add(16 * random.IntN(4096))
			size := 16 << random.IntN(7+int(seed%4))
			switch action := random.IntN(40); {
			case action < 16:
				s.Get(ls, at, size, tag)
			case action < 32:
				s.Put(ls, at, size, tag)
			case action == 32 && seed%5 == 0:
				s.Get(ls, LocalEA(2, 0), size, tag)
			case action == 33 && seed%5 == 0:
				s.Get(ls, at, 0, tag)
			case action == 34 && seed%5 < 2:
				s.GetList(ls, list, tag)
			case action == 35:
				s.Wait(group)
			default:
				s.Work("compute", int64(random.IntN(300)))
			}
			times[s.ID] = append(times[s.ID], s.Now())
		}
		s.Wait(0, 1, 2, 3)
		times[s.ID] = append(times[s.ID], s.Now())
	})
	return slices.Concat(times...)
}

func TestSettlingCommandsEarlyChangesNoCycle(t *testing.T) {
	const steps = 600
	for seed := range uint64(90) {
		spes := []int{1, 2, 3, 5, 8, 11, 16}[seed%7]
		plain := randomDMA(t, seed, spes, steps, 0)
		for _, watchFrom := range []int{steps / 2, steps} {
			if got := randomDMA(t, seed, spes, steps, watchFrom); !slices.Equal(got, plain) {
				t.Errorf("seed %d, watched from step %d: it ends at %d, and its plain twin at %d",
					seed, watchFrom, got[steps], plain[steps])
			}
		}
	}
}

func TestWatchingAddsNoSpan(t *testing.T) {
	timeline := new(trace.Timeline)
	c := newChip(t, "ps3", Options{Timeline: timeline})
	ea := c.Alloc(Line)
	offload(t, c, 1, func(s *SPE) {
		s.Put(s.Alloc(Line), ea, Line, 0)
		s.Work("until its request is booked", 200)
		s.Sync()
		s.unit.MFC.Watch()
	})
	for _, lane := range timeline.Lanes {
		if lane.Kind == trace.DMA && len(lane.Spans) != 1 {
			t.Errorf("one put has the spans %+v", lane.Spans)
		}
	}
}
