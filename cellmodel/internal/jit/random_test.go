package jit

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

func TestLoweringsMatchTheInterpreter(t *testing.T) {
	needsTranslation(t)
	pair := newTwins(t)
	checkComputations(t, pair)
	if pair.translated.Translator == nil {
		t.Error("the core gave up translating")
	}
}

func TestCommonOperationsMatchThePlainOnes(t *testing.T) {
	checkComputations(t, twinsOf(nil, func() *spu.Core { return newCore(nil) }))
}

func checkComputations(t *testing.T, pair twins) {
	d := roll(1)
	for _, op := range opsByFlow[isa.Compute] {
		for range 12 {
			// The instruction before may make an operand known.
			before := d.inst(pick(d, isa.Nop, isa.Nop, isa.Il, isa.Ilh, isa.Fsmbi, isa.Cwd), 4)
			in := d.inst(op, 4)
			pair.each(func(c *spu.Core) { c.Write(0, encode(t, before, in)) })
			for range 200 {
				operands := [4]spu.Quad{d.quad(), d.quad(), d.quad(), d.quad()}
				pair.each(func(c *spu.Core) {
					c.PC = 0
					copy(c.Reg[:], operands[:])
				})
				if _, difference := pair.run(1000); difference != "" {
					t.Fatalf("%v; %v on %08x: %s", before, in, operands, difference)
				}
			}
		}
	}
}

func TestTranslatedCodeRaisesTheSameFlags(t *testing.T) {
	needsTranslation(t)
	d := roll(3)
	pair := newTwins(t)
	for _, op := range opsByFlow[isa.Compute] {
		if name := op.String(); !strings.Contains(name, "f") { // as every floating-point instruction's does
			continue
		}
		for range 6 {
			before := d.inst(pick(d, isa.Nop, isa.Ilhu, isa.Fm), 4)
			in := d.inst(op, 4)
			code := encode(t, isa.Inst{Op: isa.Fscrwr, RA: 5}, before, in, isa.Inst{Op: isa.Fscrrd, RT: 4})
			pair.each(func(c *spu.Core) { c.LoadCode(0, code) })
			for range 200 {
				operands := [4]spu.Quad{spu.Splat(d.word()), spu.Splat(d.word()), d.quad(), d.fractions()}
				pair.each(func(c *spu.Core) {
					c.PC = 0
					copy(c.Reg[:], operands[:])
				})
				if _, difference := pair.run(1000); difference != "" {
					t.Fatalf("%v; %v on %08x: %s", before, in, operands, difference)
				}
			}
		}
	}
}

// A trial is a random program on a random machine.
type trial struct {
	dice
	twins
	code []isa.Inst
}

func newTrial(t *testing.T, seed uint64, translate bool) *trial {
	d := roll(seed)
	n := pick(d, 8, 30, 30, 100, 100, 1500)
	r := &trial{dice: d, code: d.program(n, pick(d, 3, 8, 30, 2*n))}

	timing := d.timing()
	size := pick(d, 64<<10, 256<<10, 256<<10, 1<<20)
	has8i := d.IntN(4) != 0
	returnTo, resumeAt := r.address(), r.address()
	var data []byte
	for range 2048 {
		data = binary.BigEndian.AppendUint32(data, d.word())
	}
	cache := &Cache{Eager: d.IntN(4) != 0}
	if !translate {
		cache = nil
	}
	r.twins = twinsOf(cache, func() *spu.Core {
		c := spu.New(timing, size, has8i)
		c.LoadCode(0, encode(t, r.code...))
		c.Write(dataAt, data)
		c.Return = returnTo
		c.SRR0 = spu.Scalar(resumeAt)
		return c
	})
	return r
}

// address returns that of one of the program's instructions.
func (r *trial) address() uint32 { return 4 * uint32(r.IntN(len(r.code))) }

// disturb may do one of the things that a chip can do to a core between runs.
func (r *trial) disturb(t *testing.T) {
	coin := r.IntN(2) == 0
	switch r.IntN(16) {
	case 0:
		r.each(func(c *spu.Core) { c.Pipeline.Reset() })
	case 1:
		r.each(func(c *spu.Core) { c.Pipeline.Drain() })
	case 2:
		at, size := dataAt+16*r.IntN(64), 16*r.IntN(4)
		r.each(func(c *spu.Core) { c.Claim(at, size, coin) })
	case 3:
		r.each(func(c *spu.Core) { c.EventPending = coin })
	case 4:
		at, code := int(r.address()), encode(t, r.inst(isa.Ai, 12))
		r.each(func(c *spu.Core) { c.Write(at, code) })
	case 5, 6, 7:
		pc := r.address()
		r.each(func(c *spu.Core) { c.PC = pc })
	}
}

func (r *trial) refillRegisters() {
	var regs [isa.NumRegs]spu.Quad
	quad := pick(r.dice, r.quad, r.fractions)
	for i := range 126 {
		regs[i] = quad()
	}
	ignoredBits := r.Uint32() &^ uint32(len(r.interpreted.LS)-4)
	regs[126] = spu.Scalar(r.address() | ignoredBits)
	regs[127] = spu.Scalar(r.address())
	r.each(func(c *spu.Core) { c.Reg = regs })
}

func checkRandomProgram(t *testing.T, seed uint64, translate bool) {
	r := newTrial(t, seed, translate)
	profiles := map[*spu.Core][]trace.Sample{}
	if seed%2 == 1 {
		r.each(func(c *spu.Core) {
			profiles[c] = make([]trace.Sample, len(r.code)+1)
			c.Pipeline.Profile = spu.NewProfile(profiles[c], 0)
		})
	}
	for round := range 60 {
		r.disturb(t)
		if round%4 == 0 {
			r.refillRegisters()
		}
		exit, difference := r.run(pick[int64](r.dice, -5, 0, 1, 30, 300, 1000))
		if difference != "" {
			var listing strings.Builder
			for i, in := range r.code[:min(len(r.code), 100)] {
				fmt.Fprintf(&listing, "\n%4d %v", 4*i, in)
			}
			t.Fatalf("seed %d, round %d: %s%s", seed, round, difference, &listing)
		}
		if exit.Reason == spu.UsesChannel {
			wait := r.Int64N(20)
			r.each(func(c *spu.Core) { c.WaitOnChannel(exit.Inst, wait, trace.ChannelWait) })
		}
	}
	if !r.sameStores() {
		t.Fatalf("seed %d: the local stores or their guards differ", seed)
	}
	for c := range profiles {
		c.Pipeline.Profile.Settle()
	}
	if !slices.Equal(profiles[r.interpreted], profiles[r.translated]) {
		t.Fatalf("seed %d: the profiles differ", seed)
	}
}

func TestRandomProgramsMatchTheInterpreter(t *testing.T) {
	needsTranslation(t)
	for seed := range uint64(250) {
		checkRandomProgram(t, seed, true)
	}
}

func TestTheQuickInterpreterMatchesThePlainOne(t *testing.T) {
	for seed := range uint64(250) {
		checkRandomProgram(t, seed, false)
	}
}

func FuzzTranslation(f *testing.F) {
	needsTranslation(f)
	f.Add(uint64(1<<32), true)
	f.Fuzz(checkRandomProgram)
}

func TestUndoRestoresTheOldestBytes(t *testing.T) {
	needsTranslation(t)
	store := isa.Inst{Op: isa.Stqa, RT: 1, Imm: dataAt}
	pair := newTwins(t, isa.Inst{Op: isa.Lqa, RT: 2, Imm: dataAt}, store, store, rrr(isa.Fm, 3, 1, 1, 0))
	pair.each(func(c *spu.Core) { c.Reg[1] = spu.Splat(spu.ExponentMask) })
	pair.check(t, 100)
}

func TestDirectedRoundingTakesASideExit(t *testing.T) {
	needsTranslation(t)
	const upwards = 2
	for _, status := range []uint32{upwards << 8, upwards << 10} { // each lane's
		pair := newTwins(t, isa.Inst{Op: isa.Fscrwr, RA: 4}, rrr(isa.Dfa, 3, 1, 2, 0))
		pair.each(func(c *spu.Core) {
			c.Reg[1] = spu.Splat(0x3ff00000) // about one
			c.Reg[2] = spu.Splat(0x10000000) // tiny
			c.Reg[4] = spu.Scalar(status)
		})
		pair.check(t, 100)
		if c := pair.translated; c.Reg[3] == c.Reg[1] {
			t.Errorf("with status %#x, the sum was not rounded up", status)
		}
	}
}

func TestHaltsCompareAsTheInterpreterDoes(t *testing.T) {
	needsTranslation(t)
	for _, op := range []isa.Op{isa.Heqi, isa.Hgti, isa.Hlgti} {
		for _, x := range []int32{-2, 0, 1, 2} {
			halt := isa.Inst{Op: op, RA: 2, Imm: 1}
			newTwins(t, isa.Inst{Op: isa.Il, RT: 2, Imm: x}, halt, isa.Inst{Op: isa.Br, Imm: 4}).check(t, 100)
		}
	}
}

// A block that ends in a halt leaves the odd pipe free for the next one.
func TestPairsSpanBlocks(t *testing.T) {
	needsTranslation(t)
	for gap := range 4 {
		pair := newTwins(t, slices.Concat(
			[]isa.Inst{rrr(isa.Shl, 1, 2, 2, 0), {Op: isa.Lnop}},
			slices.Repeat([]isa.Inst{{Op: isa.Nop}, {Op: isa.Lnop}}, gap),
			[]isa.Inst{{Op: isa.Heqi, RA: 2, Imm: 1}, rrr(isa.Fsm, 3, 1, 0, 0), {Op: isa.Br, Imm: 4}})...)
		pair.check(t, 100)
	}
}
