package jit

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// These variables keep the compiler from doing the arithmetic.
var one, tiny = float32(1), float32(1e-40)

// endlessLoop counts in $1.
var endlessLoop = []isa.Inst{{Op: isa.Ai, RT: 1, RA: 1, Imm: 1}, {Op: isa.Br, Imm: -4}}

func TestTranslationCanBeSwitchedOff(t *testing.T) {
	t.Setenv("CELLBENCH_TRANSLATE", "off")
	if newTwins(t).translated.Translator != nil {
		t.Error("the core has a translator")
	}
}

func TestHostModeIsRestored(t *testing.T) {
	needsTranslation(t)
	for _, last := range []isa.Op{isa.Stop, isa.Br, isa.Fm, isa.Dftsv} {
		c := newTwins(t, rrr(isa.Dfa, 2, 1, 1, 0), rrr(isa.Fa, 2, 1, 1, 0), rrr(last, 3, 4, 4, 0)).translated
		c.Reg[4] = spu.Splat(spu.ExponentMask)
		c.Run(100)
		if third := math.Float32bits(one / (3 * one)); third != 0x3eaaaaab || tiny*one == 0 {
			t.Errorf("after %v, 1/3 is %#x and a denormal is %g", last, third, tiny*one)
		}
	}
}

func TestALongLoopLetsTheCollectorIn(t *testing.T) {
	needsTranslation(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	pair := newTwins(t, endlessLoop...)
	collected := make(chan struct{})
	go func() {
		runtime.GC()
		close(collected)
	}()
	for range 100 {
		exit := runFor(pair.translated, 1<<27)
		if exit.Reason != spu.Paused || pair.cache.arena == nil {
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
		fmt.Sscanf(line, "%x-%x %s", &from, &to, &permissions)
		if from <= address && address < to {
			return permissions
		}
	}
	return "unmapped"
}

func TestCodeIsReadOnlyAndGoesWithItsCore(t *testing.T) {
	needsTranslation(t)
	pair := newTwins(t, endlessLoop...)
	pair.check(t, 1000)
	code := pair.cache.arena.memory.Base()
	if used, free := access(t, code), access(t, code+codeSize-1); used != "r-xp" || free != "rw-p" {
		t.Errorf("code is %s and the room after it is %s", used, free)
	}
	runtime.KeepAlive(pair)
	for tries := 0; access(t, code) == "r-xp"; tries++ {
		if tries == 1000 {
			t.Fatal("the code outlives its core")
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

func TestAddressesWrap(t *testing.T) {
	needsTranslation(t)
	code := encode(t,
		isa.Inst{Op: isa.Stqd, RT: 1, RA: 1, Imm: 8176},
		isa.Inst{Op: isa.Stqd, RT: 1, RA: 1, Imm: -8192},
		isa.Inst{Op: isa.Ai, RT: 2, RA: 1, Imm: 511},
		rrr(isa.Stqx, 2, 1, 2, 0),
		rrr(isa.Lqx, 3, 2, 1, 0),
		isa.Inst{Op: isa.Bi, RA: 2})
	for size := uint32(64 << 10); size <= isa.MaxLocalStore; size *= 2 {
		for _, base := range []uint32{size - 16, size - 1, 0x7ffffff8, 0xffffffff, 0x100} {
			pair := twinsOf(&Cache{Eager: true}, func() *spu.Core {
				c := spu.New(isa.CellBE, int(size), false)
				c.Write(0, code)
				c.Reg[1] = spu.Splat(base)
				return c
			})
			pair.check(t, 1000)
		}
	}
}

// The longest block of each instruction, on all the registers, must fit the room that the arena keeps.
func TestLongestBlocksFit(t *testing.T) {
	needsTranslation(t)
	d := roll(2)
	for _, op := range []isa.Op{
		isa.Frest, isa.Frsqest, isa.Fi, isa.Cfltu, isa.Fcgt, isa.Shufb, isa.Ceqbi, isa.Ila, isa.Lqx, isa.Stqx, isa.Shlh,
	} {
		program := make([]isa.Inst, spu.MaxBlock)
		for i := range program {
			program[i] = d.inst(op, isa.NumRegs)
		}
		pair := newTwins(t, program...)
		for r := range isa.NumRegs {
			pair.interpreted.Reg[r] = d.fractions()
		}
		pair.translated.Reg = pair.interpreted.Reg
		pair.check(t, 1)
		if a := pair.cache.arena; a.top > maxBlockCode/2 || a.pooled > maxBlockPool/2 {
			t.Errorf("%v takes %d bytes and %d constants", op, a.top, a.pooled)
		}
	}
}

// A constant's pattern outlives the register that held it.
func TestManyLivePatterns(t *testing.T) {
	needsTranslation(t)
	var half []isa.Inst
	for i := range int32(spu.MaxBlock/4 - 1) {
		target, source := uint8(3+i%120), uint8(3+(i+1)%120)
		half = append(half, isa.Inst{Op: isa.Ilh, RT: 1, Imm: 77 * i}, rrr(isa.Shufb, target, source, 2, 1))
	}
	store := isa.Inst{Op: isa.Stqa, RT: 2, Imm: dataAt}
	pair := newTwins(t, slices.Concat([]isa.Inst{store}, half, half, []isa.Inst{rrr(isa.Fa, 1, 2, 2, 0)})...)
	pair.each(func(c *spu.Core) { c.Reg[2] = spu.Splat(spu.ExponentMask) })
	pair.check(t, 1)
}

func TestFullTablesStartAfresh(t *testing.T) {
	needsTranslation(t)
	pair := twinsOf(&Cache{Eager: true}, func() *spu.Core { return newCore(assemble(t, "sort")) })
	pair.check(t, 100)
	for round := range 30 {
		switch a := pair.cache.arena; round % 3 {
		case 0:
			pair.translated.Pipeline.Profile = spu.NewProfile(make([]trace.Sample, 1), 0) // the table must be reset
		case 1:
			a.top = codeSize - 1
		case 2:
			a.pooled = poolSize - 1
		}
		// The core must then ask for new translations.
		pair.translated.Translator.Forget()
		clear(pair.cache.translations)

		pair.check(t, 20_000)
		a := pair.cache.arena
		if !a.transitions.Serves(&pair.translated.Pipeline) || a.top > codeSize/2 || a.pooled > poolSize/2 {
			t.Fatalf("round %d left an old table, or %d bytes and %d constants", round, a.top, a.pooled)
		}
	}
}

// The cores of a cache hold the same program but for a few words, and take turns.
func TestCoresShareOnlyWhatIsAlike(t *testing.T) {
	needsTranslation(t)
	for seed := range uint64(20) {
		d := roll(seed)
		program := d.program(60, 5)
		cache := &Cache{Eager: true}
		var pairs []twins
		for range 3 {
			pairs = append(pairs, twinsOf(cache, func() *spu.Core { return newCore(encode(t, program...)) }))
			program[d.IntN(len(program)-1)] = d.inst(isa.Fm, 12)
		}
		for round := range 100 {
			pair := pick(d, pairs...)
			pc := 4 * uint32(d.IntN(len(program)))
			pair.each(func(c *spu.Core) { c.PC = pc })
			if round%40 == 39 {
				cache.flush(&pair.translated.Pipeline)
			}
			if _, difference := pair.run(200); difference != "" {
				t.Fatalf("seed %d, round %d: %s", seed, round, difference)
			}
		}
	}
}

func TestASecondCoreTranslatesNothingAgain(t *testing.T) {
	needsTranslation(t)
	cache := new(Cache)
	for range 2 {
		twinsOf(cache, func() *spu.Core { return newCore(encode(t, endlessLoop...)) }).check(t, 100_000)
	}
	links, translations := len(cache.runners[1].linked), len(cache.arena.installed)
	if links != 1 || translations != 1 {
		t.Errorf("%d entry points and %d translations", links, translations)
	}
}
