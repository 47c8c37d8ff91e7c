package jit

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

func needsTranslation(t testing.TB) {
	if !Enabled() {
		t.Skip("translation needs AVX2, and must not be switched off")
	}
}

func rrr(op isa.Op, t, a, b, c uint8) isa.Inst { return isa.Inst{Op: op, RT: t, RA: a, RB: b, RC: c} }

// encode returns the bytes of a program. Where they are followed by zeros, it ends in a stop.
func encode(t testing.TB, program ...isa.Inst) (code []byte) {
	t.Helper()
	for _, in := range program {
		word, err := in.Encode()
		if err != nil {
			t.Fatal(err)
		}
		code = binary.BigEndian.AppendUint32(code, word)
	}
	return code
}

// newCore returns a core that has all instructions, with code at address 0.
func newCore(code []byte) *spu.Core {
	c := spu.New(isa.CellBE, isa.LocalStore, true)
	c.Write(0, code)
	return c
}

// twins are two cores that should never differ: one is plain, and the other translates or, without a cache,
// uses the quick interpreter.
type twins struct {
	interpreted, translated *spu.Core
	cache                   *Cache
}

// twinsOf returns two cores from newCore, one of which uses the cache.
func twinsOf(cache *Cache, newCore func() *spu.Core) twins {
	pair := twins{newCore(), newCore(), cache}
	pair.interpreted.Plain = true
	if cache != nil {
		cache.Attach(pair.translated)
	}
	return pair
}

// newTwins returns twins with a program at address 0, every block of which is translated.
func newTwins(t testing.TB, program ...isa.Inst) twins {
	code := encode(t, program...)
	return twinsOf(&Cache{Eager: true}, func() *spu.Core { return newCore(code) })
}

func (pair twins) each(f func(c *spu.Core)) {
	f(pair.interpreted)
	f(pair.translated)
}

// A summary is what a run leaves behind, but for registers and the local store.
type summary struct {
	spu.Exit            // without its Inst, which points into one core
	Inst                isa.Inst
	Next                uint32
	Cycle, Instructions int64
	Cycles              trace.Breakdown
	Latches             [spu.NumLatches]spu.Quad
	SRR0                spu.Quad
	InterruptsEnabled   bool
}

// exit returns the Exit whole.
func (s summary) exit() spu.Exit {
	s.Exit.Inst = &s.Inst
	return s.Exit
}

func runFor(c *spu.Core, cycles int64) summary {
	p := &c.Pipeline
	exit := c.Run(p.Cycle + cycles)
	var in isa.Inst
	if exit.Inst != nil {
		in, exit.Inst = *exit.Inst, nil
	}
	return summary{exit, in, c.PC, p.Cycle, p.Instructions, p.Cycles, c.Latches, c.SRR0, c.InterruptsEnabled}
}

// run runs both for a number of cycles, and describes the first difference outside their local stores.
func (pair twins) run(cycles int64) (exit spu.Exit, difference string) {
	want := runFor(pair.interpreted, cycles)
	got := runFor(pair.translated, cycles)
	if got != want {
		return got.exit(), fmt.Sprintf("translated %+v, interpreted %+v", got, want)
	}
	if pair.interpreted.Reg == pair.translated.Reg {
		return got.exit(), ""
	}
	for r, right := range pair.interpreted.Reg {
		if wrong := pair.translated.Reg[r]; wrong != right {
			difference += fmt.Sprintf("$%d is %08x, want %08x. ", r, wrong, right)
		}
	}
	return got.exit(), difference
}

func (pair twins) sameStores() bool {
	a, b := pair.interpreted, pair.translated
	return slices.Equal(a.LS, b.LS) && slices.Equal(a.Guards(), b.Guards())
}

// check runs both, and fails the test if they then differ in any way.
func (pair twins) check(t testing.TB, cycles int64) spu.Exit {
	t.Helper()
	exit, difference := pair.run(cycles)
	if difference != "" {
		t.Error(difference)
	}
	if !pair.sameStores() {
		t.Error("the local stores or their guards differ")
	}
	return exit
}

func TestTagWritesLatchUnlessTheirTimeCouldMatter(t *testing.T) {
	const value, wanted = 3, 4 // registers
	mask := isa.Inst{Op: isa.Wrch, RT: value, Imm: isa.WrTagMask}
	request := isa.Inst{Op: isa.Wrch, RT: wanted, Imm: isa.WrTagUpdate}
	for _, c := range []struct {
		rule             string
		waiting, request uint32
		leavesAt         uint32
	}{
		{"a second mask follows the request", 0, spu.TagUpdateAll, 8},
		{"the request is for any tag", 0, 1, 4},
		{"the caller wants to hear of each", spu.LatchClosed, spu.TagUpdateAll, 0},
	} {
		code := encode(t, mask, request, mask)
		for _, cache := range []*Cache{nil, {Eager: true}} {
			pair := twinsOf(cache, func() *spu.Core { return newCore(code) })
			pair.each(func(core *spu.Core) {
				core.Reg[value] = spu.Scalar(7)
				core.Reg[wanted] = spu.Scalar(c.request)
				*core.Latch(isa.WrTagUpdate) = c.waiting
			})
			if exit := pair.check(t, 100); exit.Reason != spu.UsesChannel || exit.PC != c.leavesAt {
				t.Errorf("%s: %+v, want a channel at %d", c.rule, exit, c.leavesAt)
			}
		}
	}
}
