package spu

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// These variables keep the compiler from doing the arithmetic.
var one, tiny = float32(1), float32(1e-40)

func TestHostModeIsRestored(t *testing.T) {
	needsTranslation(t)
	for _, last := range []isa.Op{isa.Stop, isa.Br, isa.Fm, isa.Dftsv} {
		c := load(t, rrr(isa.Dfa, 2, 1, 1, 0), rrr(isa.Fa, 2, 1, 1, 0), rrr(last, 3, 4, 4, 0))
		c.eager, c.has8i, c.Reg[4] = true, true, splat(exponent)
		c.Run(100)
		if third := math.Float32bits(one / (3 * one)); third != 0x3eaaaaab || tiny*one == 0 {
			t.Errorf("after %v, 1/3 is %#x and a denormal is %g", last, third, tiny*one)
		}
	}
}

func TestALongLoopLetsTheCollectorIn(t *testing.T) {
	needsTranslation(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	c := load(t, isa.Inst{Op: isa.Ai, RT: 1, RA: 1, Imm: 1}, isa.Inst{Op: isa.Br, Imm: -4})
	collected := make(chan struct{})
	go func() {
		runtime.GC()
		close(collected)
	}()
	for range 100 {
		if exit := c.Run(c.Pipeline.Cycle + 1<<27); exit.Reason != Paused || c.native == nil {
			t.Fatalf("the loop ended with %+v, or was not translated", exit)
		}
		select {
		case <-collected:
			return
		default:
		}
	}
	t.Error("no collection finished")
}

// access returns the permissions of the page at an address, such as "r-xp".
func access(t *testing.T, address uintptr) string {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip("this system does not list its mappings")
	}
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		var permissions string
		if fmt.Sscanf(line, "%x-%x %s", &from, &to, &permissions); from <= address && address < to {
			return permissions
		}
	}
	return "unmapped"
}

func TestCodeIsReadOnlyAndGoesWithItsCore(t *testing.T) {
	needsTranslation(t)
	c := load(t, assemble(t, "fib")...)
	c.Run(100_000)
	code := c.native.memory.Base()
	if used, free := access(t, code), access(t, code+codeSize-1); used != "r-xp" || free != "rw-p" {
		t.Errorf("code is %s and the room after it is %s", used, free)
	}
	runtime.KeepAlive(c)
	for tries := 0; access(t, code) == "r-xp"; tries++ {
		if runtime.GC(); tries == 1000 {
			t.Fatal("the code outlives its core")
		}
		time.Sleep(time.Millisecond)
	}
}

func TestAddressesWrap(t *testing.T) {
	needsTranslation(t)
	for _, base := range []uint32{0x3fff0, 0x3ffff, 0x7ffffff8, 0xffffffff, 0x100} {
		pair := newTwins(t,
			isa.Inst{Op: isa.Stqd, RT: 1, RA: 1, Imm: 8176}, isa.Inst{Op: isa.Stqd, RT: 1, RA: 1, Imm: -8192},
			isa.Inst{Op: isa.Ai, RT: 2, RA: 1, Imm: 511}, rrr(isa.Stqx, 2, 1, 2, 0), rrr(isa.Lqx, 3, 2, 1, 0), isa.Inst{Op: isa.Bi, RA: 2})
		pair.each(func(c *Core) { c.Reg[1] = splat(base) })
		if _, difference := pair.run(1000); difference != "" || !slices.Equal(pair[0].LS, pair[1].LS) {
			t.Errorf("from %#x, the stores differ. %s", base, difference)
		}
	}
}

// The longest block of each instruction, on all the registers, must fit the
// room that translate asks for.
func TestLongestBlocksFit(t *testing.T) {
	needsTranslation(t)
	d := roll(2)
	for _, op := range []isa.Op{isa.Frest, isa.Frsqest, isa.Fi, isa.Cfltu, isa.Fcgt, isa.Shufb, isa.Ceqbi, isa.Ila, isa.Lqx, isa.Stqx, isa.Shlh} {
		program := make([]isa.Inst, maxBlock)
		for i := range program {
			program[i] = d.inst(op, isa.NumRegs)
		}
		pair := newTwins(t, program...)
		for r := range isa.NumRegs {
			pair[0].Reg[r] = d.fractions()
		}
		pair[1].Reg = pair[0].Reg
		_, difference := pair.run(1)
		if n := pair[1].native; difference != "" || n.top > maxBlockCode/2 || n.pooled > maxBlockPool/2 {
			t.Errorf("%v takes %d bytes and %d constants. %s", op, n.top, n.pooled, difference)
		}
	}
}

// A constant's pattern outlives the register that held it.
func TestManyLivePatterns(t *testing.T) {
	needsTranslation(t)
	var half []isa.Inst
	for i := range int32(maxBlock/4 - 1) {
		half = append(half, isa.Inst{Op: isa.Ilh, RT: 1, Imm: 77 * i}, rrr(isa.Shufb, uint8(3+i%120), uint8(3+(i+1)%120), 2, 1))
	}
	store := isa.Inst{Op: isa.Stqa, RT: 2, Imm: 0x8000}
	pair := newTwins(t, slices.Concat([]isa.Inst{store}, half, half, []isa.Inst{rrr(isa.Fa, 1, 2, 2, 0)})...)
	pair.each(func(c *Core) { c.Reg[2] = splat(exponent) })
	if _, difference := pair.run(1); difference != "" || !slices.Equal(pair[0].LS, pair[1].LS) {
		t.Errorf("the stores differ. %s", difference)
	}
}

func TestFullTablesStartAfresh(t *testing.T) {
	needsTranslation(t)
	pair := newTwins(t, assemble(t, "sort")...)
	pair.run(100)
	n := pair[1].native
	needMore := func() {
		pair[1].forgetCode()
		clear(pair[1].texts)
	}
	for _, fill := range slices.Repeat([]func(){
		func() { n.memo.used = memoLimit + 1 },
		func() { n.top = codeSize - 1; needMore() },
		func() { n.pooled = poolSize - 1; needMore() },
	}, 10) {
		fill()
		if _, difference := pair.run(20_000); difference != "" || n.memo.used > memoLimit || n.top > codeSize/2 || n.pooled > poolSize/2 {
			t.Fatalf("%d passages, %d bytes and %d constants. %s", n.memo.used, n.top, n.pooled, difference)
		}
	}
}

// Siblings hold the same program but for a few words, and take turns.
func TestSiblingsShareOnlyWhatIsAlike(t *testing.T) {
	needsTranslation(t)
	for seed := range uint64(20) {
		d := roll(seed)
		program := d.program(60, 5)
		pairs := []twins{newTwins(t, program...)}
		for range 2 {
			program[d.IntN(len(program)-1)] = d.inst(isa.Fm, 12)
			pair := twins{newTwins(t, program...)[0], pairs[0][1].Sibling()}
			copy(pair[1].LS, pair[0].LS)
			pair[1].eager = true
			pairs = append(pairs, pair)
		}
		for round := range 100 {
			pair, pc := pick(d, pairs...), 4*uint32(d.IntN(len(program)))
			if pair.each(func(c *Core) { c.PC = pc }); round%40 == 39 {
				pair[1].forgetTranslations()
			}
			if _, difference := pair.run(200); difference != "" {
				t.Fatalf("seed %d, round %d: %s", seed, round, difference)
			}
		}
	}
}

func TestASiblingTranslatesNothingTwice(t *testing.T) {
	needsTranslation(t)
	c := load(t, isa.Inst{Op: isa.Ai, RT: 1, RA: 1, Imm: 1}, isa.Inst{Op: isa.Br, Imm: -4})
	s := c.Sibling()
	copy(s.LS, c.LS)
	c.Run(100_000)
	if s.Run(100_000); len(s.entries.linked) != 1 || len(s.native.translated) != 1 || s.Reg != c.Reg {
		t.Errorf("%d entry points and %d translations; $1 is %v and %v", len(s.entries.linked), len(s.native.translated), s.Reg[1], c.Reg[1])
	}
}
