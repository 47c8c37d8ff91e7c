package hardware

import (
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// judge returns a command as a check leaves it, and the words of any fault.
func judge(s *SPE, check func(*mfc.Command), c mfc.Command) (checked mfc.Command, fault string) {
	defer func() {
		if recover() != nil {
			fault = s.Chip.err.(*Fault).Cause.Error()
			s.Chip.err = nil
		}
	}()
	check(&c)
	return c, ""
}

func TestCheckAgreesWithTheFullCheck(t *testing.T) {
	const allocated = 8 * mfc.PageSize
	m, err := machine.Preset("qs20")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	near := func(edges ...int64) int64 {
		return pick(random, edges...) + pick[int64](random, -128, -16, 0, 0, 8, 16)
	}
	for _, options := range []Options{{}, {Placement: First}, {Placement: Interleaved}, {OpenMemory: true}} {
		chip := New(m, options)
		first, _ := chip.Memory.Alloc(allocated)
		if err := chip.Place(first.Add(allocated/2), allocated/2, m.SPEsPerChip); err != nil {
			t.Fatal(err)
		}
		s := chip.SPE(0)
		start := int64(first)
		legal := 0
		for range 3000 {
			c := mfc.Command{
				Op:  pick(random, mfc.Get, mfc.Put) | pick(random, 0, 0, 0, mfc.Fence, mfc.Barrier, mfc.List, 0x80),
				Tag: pick(random, 0, 1, 2, mfc.Tags-1, mfc.Tags, -1),
			}
			c.LS = int(near(0, 4096, int64(len(s.Core.LS))))
			c.EA = uint64(near(0, start, start+mfc.PageSize, start+allocated/2, start+allocated, int64(speBase)))
			c.Size = int(near(0, 128, mfc.MaxTransfer))
			got, fault := judge(s, s.Check, c)
			want, wantFault := judge(s, s.checkInFull, c)
			if got != want || fault != wantFault {
				t.Fatalf("%v goes to %v with fault %q, want %v with %q", &c, got.Target, fault, want.Target, wantFault)
			}
			if fault == "" {
				legal++
			}
		}
		if legal < 100 {
			t.Errorf("with %+v, only %d commands were legal", options, legal)
		}
	}
}
