package cellmodel

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// randomWork gets, changes and puts buffers of a few sizes, so that some calls repeat the shapes of the one before.
func randomWork(s *SPE, seed uint64, ea EA) {
	const buffers, most = 4, 4 * Line
	random := rand.New(rand.NewPCG(seed, uint64(s.ID)))
	first := s.Alloc(buffers * most)
	for range 50 {
		tag := Tag(random.IntN(buffers))
		ls := first + int(tag)*most
		at := ea.Add(random.IntN(64) * Line)
		size := most >> random.IntN(3)
		s.Get(ls, at, size, tag.Fenced())
		s.Wait(tag, Tag(random.IntN(buffers)))
		s.Call(increment, ls, size/16)
		s.Put(ls, at, size, tag)
	}
}

// A profiled run in exact mode takes no shortcut in a call or in charging control code.
func TestShortcutsChangeNoCount(t *testing.T) {
	for seed := range uint64(4) {
		run := func(options Options) (region Region) {
			chip := newChip(t, "qs20", options)
			ea := chip.Alloc(128 * Line)
			err := chip.Run(t.Context(), func(p *PPE) {
				region = p.Offload(1+3*int(seed), func(s *SPE) { randomWork(s, seed, ea) })
			})
			if err != nil {
				t.Fatal(err)
			}
			return region
		}
		want := run(Options{Profile: new(trace.Profile)})
		for _, mode := range []Mode{Exact, Fast} {
			if got := run(Options{Mode: mode}); !reflect.DeepEqual(got, want) {
				t.Errorf("seed %d: %v mode counts %+v, want %+v", seed, mode, got, want)
			}
		}
	}
}
