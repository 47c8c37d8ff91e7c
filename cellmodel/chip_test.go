package cellmodel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// increment adds 1 to each word of some quadwords.
var increment = asm.Build("increment", func(b *asm.Builder) {
	p, quads := b.Arg(), b.Shape()
	b.Loop(quads, func() {
		b.Stqd(b.Ai(b.Lqd(0, p), 1), 0, p)
		b.To(p).Ai(p, 16)
	})
})

func TestFaults(t *testing.T) {
	wild := &asm.Routine{Name: "wild", Code: slices.Repeat([]byte{0x00, 0x80, 0, 0}, 4)}
	slow := asm.Build("slow", func(b *asm.Builder) {
		b.Loop(b.Shape(), func() {
			for range 20 {
				b.If(b.Word(0), func() {})
			}
		})
	})
	erase := asm.Build("erase", func(b *asm.Builder) {
		p, quads := b.Arg(), b.Shape()
		b.Loop(quads, func() { b.Stqd(b.Word(0), 0, p); b.To(p).Ai(p, 16) })
	})
	for _, c := range []struct {
		want    string
		program func(s *SPE, ls int, ea EA)
	}{
		{"multiple of 16", func(s *SPE, ls int, ea EA) { s.Get(ls, ea, 24, 0) }},
		{"multiples of 16", func(s *SPE, ls int, ea EA) { s.Get(ls, ea+8, 32, 0) }},
		{"same place in a quadword", func(s *SPE, ls int, ea EA) { s.Put(ls, ea+8, 8, 0) }},
		{"0 to 16384 bytes", func(s *SPE, ls int, ea EA) { s.Get(ls, ea, MaxDMA+16, 0) }},
		{"tags are 0 to 31", func(s *SPE, ls int, ea EA) { s.Get(ls, ea, 16, 32) }},
		{"tags are 0 to 31", func(s *SPE, ls int, ea EA) { s.Get(ls, ea, 16, -1) }},
		{"no DMA tag -1;", func(s *SPE, _ int, _ EA) { s.Wait(-1) }},
		{"not allocated", func(s *SPE, ls int, ea EA) { s.Get(ls, 0, 16, 0) }},
		{"end of the local store", func(s *SPE, ls int, ea EA) { s.Get(0x3fff0, ea, 32, 0) }},
		{"element 0", func(s *SPE, ls int, ea EA) { l := s.NewList(1); l.Add(ea, 20); s.GetList(ls, l, 0) }},
		{"local store is full", func(s *SPE, ls int, ea EA) { s.Alloc(LocalStore) }},
		{"wild+0x0: unknown opcode", func(s *SPE, ls int, ea EA) { s.Call(wild) }},
		{"deadlock: it waits for signal 2; PPE", func(s *SPE, ls int, ea EA) { s.ReadSignal(Signal2) }},
		{"DMA race: a load", func(s *SPE, ls int, ea EA) { s.Get(ls, ea, 16, 1); s.Wait(0); s.Call(increment, ls, 1) }},
		{"DMA race: a store", func(s *SPE, ls int, ea EA) { s.Put(ls, ea, 16, 1); s.Call(increment, ls, 1) }},
		{"DMA race: a store", func(s *SPE, ls int, ea EA) { s.Put(ls, ea, 16, 1); Store(s, ls, []int32{1}) }},
		{"DMA race: a store", func(s *SPE, ls int, ea EA) {
			s.Put(ls, ea, 16, 1)
			s.FreeAll()
			s.LoadRoutine(increment)
		}},
		{"DMA race: a store", func(s *SPE, ls int, ea EA) {
			s.Put(ls, ea, 16, 1)
			s.FreeAll()
			s.NewList(1).Add(ea, 16)
		}},
		{"list has been freed", func(s *SPE, ls int, ea EA) { l := s.NewList(1); s.FreeAll(); s.GetList(ls, l, 0) }},
		{"cannot have -1 elements", func(s *SPE, ls int, ea EA) { s.NewList(-1) }},
		{"cannot have -1 bytes", func(s *SPE, ls int, ea EA) { s.Alloc(-1) }},
		{"-5 bytes", func(s *SPE, ls int, ea EA) { s.GetAll(ls, ea, -5, 0) }},
		{"overwrite routine increment", func(s *SPE, ls int, ea EA) {
			s.LoadRoutine(increment)
			s.Get(ls, ea, 1040, 0)
		}},
		{"overwrite routine increment", func(s *SPE, ls int, ea EA) {
			s.LoadRoutine(increment)
			Store(s, ls, make([]int32, 257))
		}},
		{"erase has been overwritten", func(s *SPE, ls int, ea EA) { s.Call(erase, ls, 100) }},
		{"count is at least 1", func(s *SPE, ls int, ea EA) { s.Call(slow, 0) }},
		{"leaves a Repeat at step 0 of 9", func(s *SPE, ls int, ea EA) {
			for range s.Repeat(9, 1) {
				break
			}
		}},
		{"DMA race: a get", func(s *SPE, ls int, ea EA) { s.Put(ls, ea, 16, 1); s.Get(ls, ea, 16, 1) }},
	} {
		chip := newChip(t, "ps3", Options{})
		ea := chip.Alloc(1 << 16)
		err := chip.Run(t.Context(), func(p *PPE) {
			p.Offload(2, func(s *SPE) {
				if s.ID == 1 {
					c.program(s, s.Alloc(1024), ea)
				}
			})
		})
		f, ok := errors.AsType[*Fault](err)
		if !ok || f.Thread != "SPE 1" || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		} else if !strings.Contains(f.Place, "chip_test.go:") && f.Place != "its MFC" && f.Place != "wild+0x0" {
			t.Errorf("%v names no place", err)
		}
	}
}

func TestMistakesOnThePPE(t *testing.T) {
	for want, main := range map[string]func(p *PPE, c *Chip){
		"cannot allocate -1": func(p *PPE, c *Chip) { c.Alloc(-1) },
		"cannot put 64 bytes": func(p *PPE, c *Chip) {
			at := c.Alloc(16)
			c.Alloc(16)
			Put(c, at, make([]float32, 16))
		},
		"cannot get 4 bytes": func(p *PPE, c *Chip) { Get(c, c.Alloc(0), make([]float32, 1)) },
		"cannot place":       func(p *PPE, c *Chip) { c.Place(0, 16, 0) },
		"a method of PPE":    func(p *PPE, c *Chip) { p.Offload(1, func(*SPE) { p.Work("add", 1) }) },
		"it calls a method":  func(p *PPE, c *Chip) { p.Go("other", func(*PPE) { p.Offload(1, func(*SPE) {}) }) },
		"waits for signal 1, like 5 more;  at chip_test.go": func(p *PPE, c *Chip) {
			p.Start(6, func(s *SPE) { s.ReadSignal(Signal1) })
			p.Go("", func(p *PPE) { p.ReadMailbox(0) })
		},
	} {
		c := newChip(t, "ps3", Options{})
		if err := c.Run(t.Context(), func(p *PPE) { main(p, c) }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMachinesOutOfRange(t *testing.T) {
	wide, _ := machine.Preset("ps3")
	wide.SPEsPerChip = 17
	for want, m := range map[string]machine.Machine{"machine.Preset": {}, `is "17"`: wide} {
		err := New(m, Options{}).Run(t.Context(), func(*PPE) {})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Routines that differ only in an immediate or a constant take turns at one address.
func TestRoutinesReplaceEachOther(t *testing.T) {
	c := newChip(t, "ps3", Options{})
	err := c.Run(t.Context(), func(p *PPE) {
		for round := range 6 {
			p.Join(p.Fork(2, func(s *SPE) {
				for i := range 2 {
					step, extra := round%3+s.ID, round%2+i
					r := asm.Build("count", func(b *asm.Builder) {
						sum := b.Il(0)
						b.Times(5000, func() { b.To(sum).A(b.Ai(sum, step), b.Words(uint32(extra), 7, 8, 9)) })
						b.Result(sum)
					})
					if got, want := int(s.Call(r)), 5000*(step+extra); got != want {
						t.Errorf("round %d, SPE %d: got %d, want %d", round, s.ID, got, want)
					}
					s.FreeAll()
				}
				s.GetList(s.Alloc(0), s.NewList(0), 0)
				for range s.Repeat(-round, 0) {
					t.Error("a Repeat of no steps ran one")
				}
			}))
		}
	})
	if err != nil {
		t.Error(err)
	}
}

func TestFencesListsAndOddSizes(t *testing.T) {
	c := newChip(t, "ps3", Options{})
	in, out := c.Alloc(1<<16), c.Alloc(1<<16)
	data := make([]uint8, 1<<16)
	for i := range data {
		data[i] = uint8(i * 7 / 3)
	}
	Put(c, in, data)
	offload(t, c, 1, func(s *SPE) {
		buffer, list := s.Alloc(1<<16), s.NewList(2)
		s.GetAll(buffer+3, in+3, 40_001, 0)
		s.PutAll(buffer+3, out+3, 40_001, Tag(0).Fenced())
		list.Add(in+512, 32)
		list.Add(in+8, 8)
		s.GetList(buffer, list, Tag(0).Barrier())
		s.Put(buffer, out+50_000, 48, 0)
	})
	got := make([]uint8, 1<<16)
	Get(c, out, got)
	want := make([]uint8, 1<<16)
	copy(want[3:], data[3:40_004])
	copy(want[50_000:], slices.Concat(data[512:544], data[32:40], data[8:16]))
	if !slices.Equal(got, want) {
		t.Error("the bytes that arrived are not those sent")
	}
}

func TestQueueDepthBlocksTheSPU(t *testing.T) {
	c := newChip(t, "ps3", Options{})
	ea := c.Alloc(MaxDMA)
	offload(t, c, 1, func(s *SPE) {
		for i := range 17 {
			if s.Put(0, ea, MaxDMA, 0); (s.clock.Stats.Cycles[trace.DMAWait] > 0) != (i == 16) {
				t.Errorf("after command %d it has waited %d cycles", i, s.clock.Stats.Cycles[trace.DMAWait])
			}
		}
	})
}

func TestMailboxesAndSignals(t *testing.T) {
	var got uint32
	err := newChip(t, "qs20", Options{}).Run(t.Context(), func(p *PPE) {
		job := p.Start(16, func(s *SPE) {
			if s.ID > 0 {
				s.SendSignal(0, Signal1, 1<<s.ID, 0)
				return
			}
			bits := s.ReadMailbox()
			for bits != 0xffff {
				bits |= s.ReadSignal(Signal1)
			}
			s.WriteMailbox(bits)
		})
		p.WriteMailbox(0, 1)
		got = p.ReadMailbox(0)
		p.Join(job)
	})
	if err != nil || got != 0xffff {
		t.Errorf("got %#x, %v", got, err)
	}
}

func TestCancelStopsAnEndlessRoutine(t *testing.T) {
	forever := asm.Build("forever", func(b *asm.Builder) {
		top := new(asm.Label)
		b.Place(top)
		b.Br(top)
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := newChip(t, "ps3", Options{Progress: func(n int64) {
		if n > 0 {
			cancel()
		}
	}})
	err := c.Run(ctx, func(p *PPE) { p.Offload(1, func(s *SPE) { s.Call(forever) }) })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func Example() {
	double := asm.Build("double", func(b *asm.Builder) {
		p := b.Arg()
		x := b.Lqd(0, p)
		b.Stqd(b.Fa(x, x), 0, p)
	})
	m, _ := machine.Preset("ps3")
	chip := New(m, Options{})
	values := []float32{1, 2, 3, 4}
	at := chip.Alloc(16)
	Put(chip, at, values)

	var region Region
	err := chip.Run(context.Background(), func(ppe *PPE) {
		region = ppe.Offload(1, func(spe *SPE) {
			buffer := spe.Alloc(16)
			spe.Get(buffer, at, 16, 0)
			spe.Wait(0)
			spe.Call(double, buffer)
			spe.Put(buffer, at, 16, 0)
		})
	})
	Get(chip, at, values)
	fmt.Printf("%v %v, %.0f%% of it waiting for DMA\n", values, err, 100*region.Total().Cycles.Share(trace.DMAWait))
	// Output: [2 4 6 8] <nil>, 93% of it waiting for DMA
}

func TestAJobThatIsJoinedTwiceCountsOnce(t *testing.T) {
	err := newChip(t, "ps3", Options{}).Run(t.Context(), func(p *PPE) {
		job := p.Start(1, func(s *SPE) { s.Work("task", 1000) })
		want := p.Join(job).Cycles()
		again := p.Join(job).Cycles()
		total := p.Offloaded(1).Cycles()
		if again != want || total != want {
			t.Errorf("the second join gives %d cycles and the total is %d, want %d", again, total, want)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCallForRefusesARoutineThatUsesChannels(t *testing.T) {
	count := asm.Build("count", func(b *asm.Builder) { b.Result(b.Rchcnt(isa.RdInMbox)) })
	err := newChip(t, "ps3", Options{}).Run(t.Context(), func(p *PPE) {
		p.Offload(1, func(s *SPE) { s.CallFor(1000, count) })
	})
	if err == nil || !strings.Contains(err.Error(), "uses channels") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestABarrierExcusesOnlyTheRacesOfItsOwnTag(t *testing.T) {
	const barrierTag = Tag(2)
	for getTag, races := range map[Tag]bool{1: true, barrierTag: false} {
		chip := newChip(t, "ps3", Options{})
		ea := chip.Alloc(3 * 128)
		err := chip.Run(t.Context(), func(p *PPE) {
			p.Offload(1, func(s *SPE) {
				a, b := s.Alloc(128), s.Alloc(128)
				s.Get(a, ea, 128, getTag)
				s.Put(b, ea.Add(128), 128, barrierTag.Barrier())
				s.Put(a, ea.Add(256), 128, barrierTag)
			})
		})
		raced := err != nil && strings.Contains(err.Error(), "DMA race")
		if raced != races || (err != nil && !raced) {
			t.Errorf("with the get on tag %d: %v", getTag, err)
		}
	}
}
