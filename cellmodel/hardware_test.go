package cellmodel

import (
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/longrun"
)

func newChip(t testing.TB, preset string, options Options) *Chip {
	t.Helper()
	m, err := machine.Preset(preset)
	if err != nil {
		t.Fatal(err)
	}
	return New(m, options)
}

func offload(t testing.TB, c *Chip, spes int, program func(*SPE)) (region Region) {
	t.Helper()
	if err := c.Run(t.Context(), func(p *PPE) { region = p.Offload(spes, program) }); err != nil {
		t.Fatal(err)
	}
	return region
}

// stream keeps eight commands in flight on each SPE, and returns the GB/s.
func stream(t testing.TB, c *Chip, spes, size, commands int, move func(s *SPE, ls int, ea EA, tag Tag)) float64 {
	base := c.Alloc(spes * commands * max(size, 2048))
	region := offload(t, c, spes, func(s *SPE) {
		buffers := s.Alloc(8 * size)
		for i := range commands {
			s.Wait(Tag(i % 8))
			move(s, buffers+i%8*size, base.Add((s.ID*commands+i)*size), Tag(i%8))
		}
	})
	total := region.Total()
	return float64(total.BytesIn+total.BytesOut) / c.Machine.Seconds(region.Cycles()) / 1e9
}

func get(s *SPE, ls int, ea EA, tag Tag) { s.Get(ls, ea, MaxDMA, tag) }
func put(s *SPE, ls int, ea EA, tag Tag) { s.Put(ls, ea, MaxDMA, tag) }

// Package probe tests the bandwidths that were measured on hardware.
func TestBandwidths(t *testing.T) {
	from := func(spe func(id int) int) func(*SPE, int, EA, Tag) {
		return func(s *SPE, ls int, _ EA, tag Tag) { s.Get(ls, LocalEA(spe(s.ID), 0), MaxDMA, tag) }
	}
	mix := func(s *SPE, ls int, ea EA, tag Tag) {
		if tag%2 == 0 {
			get(s, ls, ea, tag)
		} else {
			put(s, ls, ea, tag)
		}
	}
	for _, c := range []struct {
		name, machine string
		spes          int
		move          func(*SPE, int, EA, Tag)
		want          float64
	}{
		// What the estimated parameters were chosen to give.
		{"one SPE's gets", "ps3", 1, get, 15},
		{"an even mix", "ps3", 6, mix, 21},
		{"the other chip's local store", "qs20", 1, from(func(int) int { return 8 }), 10},
	} {
		got := stream(t, newChip(t, c.machine, Options{}), c.spes, MaxDMA, 100, c.move)
		t.Logf("%s: %.2f GB/s", c.name, got)
		if math.Abs(got/c.want-1) > 0.1 {
			t.Errorf("%s: %.2f GB/s, want %.2f within 10%%", c.name, got, c.want)
		}
	}
	// The routes 0-4 and 2-6 share a section, so one ring each way cannot carry both.
	narrow, _ := machine.Preset("qs20")
	narrow.EIB.RingsEachWay = 1
	if got := stream(t, New(narrow, Options{}), 8, MaxDMA, 100, from(func(id int) int { return id ^ 4 })); got > 110 {
		t.Errorf("crossing routes reach %.0f GB/s, as if nothing conflicted", got)
	}
	oneBank := func(s *SPE, ls int, ea EA, tag Tag) {
		const first = 1 << 16 // the address of a chip's first allocation
		s.Get(ls, first+(ea-first)*16, Line, tag)
	}
	if got := stream(t, newChip(t, "ps3", Options{}), 6, Line, 500, oneBank); got > 3.2 {
		t.Errorf("one bank gives %.1f GB/s", got)
	}
}

func TestPlacement(t *testing.T) {
	rate := func(p Placement) float64 {
		c := newChip(t, "qs20", Options{Placement: p})
		return stream(t, c, 16, MaxDMA, 40, func(s *SPE, ls int, ea EA, tag Tag) {
			c.Place(ea, MaxDMA, s.ID)
			get(s, ls, ea, tag)
		})
	}
	local := rate(Local)
	first := rate(First)
	interleaved := rate(Interleaved)
	if local < 45 || first > 25.6 || interleaved < first || interleaved > local {
		t.Errorf("local %.1f, first %.1f, interleaved %.1f GB/s", local, first, interleaved)
	}
}

// Control code in Go is charged what the same loop takes as SPU code.
func TestControlCostsMatchSPUCode(t *testing.T) {
	const trips = 200
	loop := asm.Build("gets", func(b *asm.Builder) {
		ls, ea := b.Arg(), b.Arg()
		i := b.Il(0)
		b.Times(trips, func() {
			tag := b.Andi(i, 7)
			b.Wrch(isa.WrTagMask, b.Shl(b.Word(1), tag))
			b.Wrch(isa.WrTagUpdate, b.Word(2))
			b.Rdch(isa.RdTagStat)
			b.Wrch(isa.LSA, ls)
			b.Wrch(isa.EAH, b.Word(0))
			b.Wrch(isa.EAL, ea)
			b.Wrch(isa.Size, b.Word(0))
			b.Wrch(isa.TagID, tag)
			b.Wrch(isa.Cmd, b.Word(0x40))
			b.To(ls).Ai(ls, 16)
			b.To(ea).Ai(ea, 16)
			b.To(i).Ai(i, 1)
		})
	})
	inSPU := offload(t, newChip(t, "ps3", Options{}), 1, func(s *SPE) { s.Call(loop, s.Alloc(16*trips), 0) })
	inGo := offload(t, newChip(t, "ps3", Options{}), 1, func(s *SPE) {
		for i := range trips {
			s.Wait(Tag(i % 8))
			s.Get(0, 0, 0, Tag(i%8))
		}
	})
	a, b := float64(inSPU.Cycles()), float64(inGo.Cycles())
	if math.Abs(a/b-1) > 0.1 || inSPU.Total().Commands != trips {
		t.Errorf("%.1f cycles per trip in SPU code, and %.1f in Go", a/trips, b/trips)
	}
}

// BenchmarkTransfers times the event model on eight SPEs that read main memory,
// and gives the modelled chip's rate beside it.
func BenchmarkTransfers(b *testing.B) {
	longrun.Mark(b)
	const spes, lines = 8, 1 << 14
	var lists [spes][8]*List
	gather := func(s *SPE, ls int, ea EA, tag Tag) {
		l := lists[s.ID][tag]
		if l == nil || l.spe != s {
			l = s.NewList(MaxDMA / Line)
			lists[s.ID][tag] = l
		}
		l.Reset()
		for i := range MaxDMA / Line {
			l.Add(ea.Add(i*Line), Line)
		}
		s.GetList(ls, l, tag)
	}
	for _, c := range []struct {
		name string
		size int
		move func(s *SPE, ls int, ea EA, tag Tag)
	}{
		{"16KiB", MaxDMA, get},
		{"list", MaxDMA, gather},
		{"128B", Line, func(s *SPE, ls int, ea EA, tag Tag) { s.Get(ls, ea, Line, tag) }},
	} {
		b.Run("command="+c.name, func(b *testing.B) {
			var gbs float64
			for b.Loop() {
				gbs = stream(b, newChip(b, "qs20", Options{Mode: Fast}), spes, c.size, lines*Line/c.size, c.move)
			}
			b.ReportMetric(float64(b.N)*spes*lines/b.Elapsed().Seconds(), "transfers/s")
			b.ReportMetric(1e9*gbs/Line, "chip-transfers/s")
		})
	}
}

// In a kernel, both outbound channels lead to one mailbox, so the count of either must say when a write would block.
func TestAFullOutboundMailboxHasACountOfZero(t *testing.T) {
	for _, channel := range []int{isa.WrOutMbox, isa.WrOutIntrMbox} {
		count := asm.Build("count", func(b *asm.Builder) { b.Result(b.Rchcnt(channel)) })
		offload(t, newChip(t, "ps3", Options{}), 1, func(s *SPE) {
			empty := s.Call(count)
			s.WriteMailbox(7)
			full := s.Call(count)
			if empty != 1 || full != 0 {
				t.Errorf("channel %d counts %d when empty and %d when full, want 1 and 0", channel, empty, full)
			}
		})
	}
}

func TestReadingTheOutboundMailboxRaisesItsEvent(t *testing.T) {
	for channel, event := range map[int]uint32{isa.WrOutMbox: 0x80, isa.WrOutIntrMbox: 0x40} {
		await := asm.Build("await", func(b *asm.Builder) {
			b.Wrch(isa.WrEventMask, b.Word(event))
			b.Wrch(channel, b.Word(7))
			b.Result(b.Rdch(isa.RdEventStat))
		})
		const readAt = 100_000 // the cycle before which the PPE does not read
		err := newChip(t, "ps3", Options{}).Run(t.Context(), func(p *PPE) {
			job := p.Start(1, func(s *SPE) {
				got := s.Call(await)
				if uint32(got) != event || s.Now() < readAt {
					t.Errorf("channel %d raises %#x at cycle %d; want %#x after the read", channel, got, s.Now(), event)
				}
			})
			p.Work("delay", readAt)
			p.ReadMailbox(0)
			p.Join(job)
		})
		if err != nil {
			t.Errorf("channel %d: %v", channel, err)
		}
	}
}
