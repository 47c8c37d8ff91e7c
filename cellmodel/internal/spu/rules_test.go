package spu_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/internal/jit"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file holds both interpreters and the translator to each rule of the SPU in docs/model.md. The expected cycles
// are worked out from those rules.

// prelude lets a test write "gap n" for n instructions that each take one cycle, and pair with nothing that is odd.
const prelude = ".macro gap n; .rept \\n; lnop; .endr; .endm\n"

// everyWay runs a program to its first stop, in each way that a core has, and gives each core to check. Registers
// start as zero. A channel never blocks.
func everyWay(t *testing.T, timing isa.Timing, storeSize int, source string, check func(*testing.T, *spu.Core)) {
	t.Helper()
	image, err := asmtext.Assemble("rule.s", prelude+source+"\nstop")
	if err != nil {
		t.Fatal(err)
	}
	for _, way := range []string{"plain", "quick", "translated"} {
		t.Run(way, func(t *testing.T) {
			core := spu.New(timing, storeSize, false)
			core.Plain = way == "plain"
			if way == "translated" {
				if !jit.Enabled() {
					t.Skip("this host does not translate")
				}
				cache := jit.Cache{Eager: true}
				cache.Attach(core)
			}
			core.LoadCode(0, image.Bytes)
			exit := core.Run(math.MaxInt32)
			for exit.Reason == spu.UsesChannel {
				exit = core.Run(math.MaxInt32)
			}
			if exit.Reason != spu.Stopped {
				t.Fatalf("it ended with %+v", exit)
			}
			check(t, core)
		})
	}
}

// cost is a program's cycles by cause. The stop at its end is an odd instruction, and is counted.
type cost struct{ single, dual, dependency, dp, branch int64 }

type rule struct {
	name, source string
	want         cost
}

func checkRules(t *testing.T, timing isa.Timing, rules ...rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			everyWay(t, timing, isa.LocalStore, r.source, func(t *testing.T, core *spu.Core) {
				p := &core.Pipeline
				got := cost{
					single:     p.Cycles[trace.SingleIssue],
					dual:       p.Cycles[trace.DualIssue],
					dependency: p.Cycles[trace.Dependency],
					dp:         p.Cycles[trace.DPStall],
					branch:     p.Cycles[trace.Branch],
				}
				if got != r.want {
					t.Errorf("%s\ntakes %+v, want %+v", r.source, got, r.want)
				}
				if p.Cycles.Total() != p.Cycle || p.Instructions != got.single+2*got.dual {
					t.Errorf("%v does not account for %d cycles and %d instructions", p.Cycles, p.Cycle, p.Instructions)
				}
			})
		})
	}
}

func TestPipesAndLatencies(t *testing.T) {
	const even, odd = true, false
	for _, class := range []struct {
		even    bool
		latency int64
		members []string // each writes $3
	}{
		{even, 2, []string{"a $3,$4,$5", "and $3,$4,$5", "ceq $3,$4,$5", "fcgt $3,$4,$5", "il $3,1"}},
		{even, 4, []string{"shl $3,$4,$5", "rothi $3,$4,1"}},
		{even, 4, []string{"cntb $3,$4", "absdb $3,$4,$5", "avgb $3,$4,$5", "sumb $3,$4,$5"}},
		{even, 6, []string{"fa $3,$4,$5", "fma $3,$4,$5,$6"}},
		{even, 7, []string{"mpy $3,$4,$5", "csflt $3,$4,0", "cflts $3,$4,0", "fi $3,$4,$5"}},
		{odd, 4, []string{"shufb $3,$4,$5,$6", "rotqbyi $3,$4,1", "fsm $3,$4", "cwd $3,0($4)", "frest $3,$4"}},
		{odd, 6, []string{"lqd $3,0x1000($4)"}},
		{odd, 4, []string{"orx $3,$4"}},
		{odd, 6, []string{"rchcnt $3,$SPU_RdInMbox"}},
	} {
		for _, member := range class.members {
			// It pairs with a no-op of the other pipe. The fsmb waits for its result, and the stop follows.
			pair := "nop; " + member
			if class.even {
				pair = member + "; lnop"
			}
			want := cost{dual: 1, dependency: class.latency - 1, single: 2}
			checkRules(t, isa.CellBE, rule{member, pair + "; fsmb $7,$3", want})
		}
	}
	checkRules(t, isa.CellBE,
		rule{"double", "dfa $3,$4,$5; fsmb $7,$3", cost{single: 3, dp: 6, dependency: 6}},
		rule{"link", "hbrr 1f,2f; gap 16; 1: brsl $3,2f; 2: fsmb $7,$3", cost{single: 20, dependency: 3}},
		rule{"a store is odd", "nop; stqd $3,0x1000($4)", cost{dual: 1, single: 1}},
		rule{"a store waits for its data", "fa $3,$4,$5; stqd $3,0x1000($4)", cost{single: 3, dependency: 5}},
	)
}

func TestIssueRules(t *testing.T) {
	checkRules(t, isa.CellBE,
		rule{"even then odd pair", "il $3,0; fsmbi $4,0", cost{dual: 1, single: 1}},
		rule{"odd then even do not", "fsmbi $4,0; il $3,0", cost{single: 3}},
		rule{"two even do not", "il $3,0; il $4,0", cost{single: 3}},
		rule{"two odd do not", "fsmbi $3,0; fsmbi $4,0", cost{single: 3}},
		rule{"a misaligned pair does not", "lnop; il $3,0; fsmbi $4,0", cost{single: 4}},
		rule{"the second waits for the first", "il $3,0; fsm $4,$3", cost{single: 3, dependency: 1}},
		rule{"the second is ready just in time", "il $3,0; lnop; nop; lnop; nop; fsm $4,$3", cost{dual: 3, single: 1}},
		rule{"the second is ready a cycle late", "il $3,0; lnop; nop; fsm $4,$3", cost{dual: 1, single: 3}},
		rule{"a pair waits for its first", "fa $3,$4,$4; lnop; a $5,$3,$3; lnop",
			cost{dual: 2, dependency: 5, single: 1}},
		// Out of order, the two shifts would overlap the wait for the add.
		rule{"in order", "fa $3,$4,$4; a $5,$3,$3; shli $6,$4,1; shli $6,$6,1", cost{single: 5, dependency: 5 + 3}},
	)

	single := isa.CellBE
	single.SingleIssue = true
	checkRules(t, single, rule{"single issue", "il $3,0; fsmbi $4,0", cost{single: 3}})
}

func TestDoublePrecisionRules(t *testing.T) {
	checkRules(t, isa.CellBE,
		rule{"it issues alone, and stalls both pipes", "dfa $3,$4,$5; lnop", cost{single: 3, dp: 6}},
		rule{"one issues every seven cycles", "dfa $3,$4,$5; dfm $6,$4,$5", cost{single: 3, dp: 12}},
	)

	pipelined := isa.CellBE
	pipelined.DPLatency, pipelined.DPStall = 9, 0
	checkRules(t, pipelined,
		rule{"with no stall it pairs", "dfa $3,$4,$5; lnop", cost{dual: 1, single: 1}},
		rule{"its latency on the 8i", "dfa $3,$4,$5; fsmb $7,$3", cost{single: 3, dependency: 8}},
	)
}

func TestBranchRules(t *testing.T) {
	const miss = 18
	checkRules(t, isa.CellBE,
		rule{"not taken is free", "brnz $3,1f; 1:", cost{single: 2}},
		rule{"taken is a miss", "brz $3,1f; 1:", cost{single: 2, branch: miss}},
		rule{"so is a jump", "br 1f; 1:", cost{single: 2, branch: miss}},
		rule{"so is a sync", "sync", cost{single: 2, branch: miss}},
		rule{"a miss hides a latency", "lqd $4,0x1000($3); br 1f; 1: fsmb $5,$4", cost{single: 4, branch: miss}},
	)
}

func TestHintRules(t *testing.T) {
	const miss, delay = 18, 17
	// A hint in cycle 0 is followed by a gap and its branch, and the stop is the target.
	hinted := func(gap int) string { return fmt.Sprintf("hbrr 1f,2f; gap %d; 1: br 2f; 2:", gap) }
	checkRules(t, isa.CellBE,
		rule{"a timely hint", hinted(15), cost{single: 18}},
		rule{"a hint one cycle late", hinted(14), cost{single: 17, branch: 1}},
		rule{"the closest that is heeded", hinted(8), cost{single: 11, branch: delay - 10}},
		rule{"one closer is ignored", hinted(7), cost{single: 10, branch: miss}},
		rule{"the gap counts instructions", "hbrr 1f,2f; lnop; .rept 3; nop; lnop; .endr; nop; 1: br 2f; 2:",
			cost{single: 3, dual: 4, branch: delay - 6}},
		rule{"and not cycles", "hbrr 1f,2f; .rept 4; lqd $3,0x1000($3); .endr; 1: br 2f; 2:",
			cost{single: 7, dependency: 15, branch: miss}},

		rule{"falling through is a miss", "hbrr 1f,2f; gap 20; 1: brnz $3,2f; 2:", cost{single: 23, branch: miss}},
		rule{"unless the hint is ignored", "hbrr 1f,2f; gap 7; 1: brnz $3,2f; 2:", cost{single: 10}},
		rule{"another target is a miss", "hbrr 1f,3f; gap 20; 1: br 2f; 2: lnop; 3:", cost{single: 24, branch: miss}},
		rule{"another branch is a miss", "hbrr 2f,2f; gap 20; br 2f; 2:", cost{single: 23, branch: miss}},
		rule{"a target in a register", "ila $3,2f; gap 1; lnop; hbr 1f,$3; gap 20; 1: bi $3; 2:",
			cost{dual: 1, single: 24}},
		rule{"is read when the hint issues", "hbr 1f,$3; ila $3,2f; gap 20; 1: bi $3; 2:",
			cost{single: 24, branch: miss}},

		rule{"a later hint replaces it", "hbrr 1f,2f; hbrr 2f,2f; gap 20; 1: br 2f; 2:",
			cost{single: 24, branch: miss}},
		rule{"hbrp does not", "hbrr 1f,2f; hbrp; gap 20; 1: br 2f; 2:", cost{single: 24}},
		rule{"a sync ends it", "hbrr 1f,2f; sync; gap 20; 1: br 2f; 2:", cost{single: 24, branch: 2 * miss}},
		rule{"another branch does not", "hbrr 1f,2f; br 3f; 3: gap 20; 1: br 2f; 2:", cost{single: 24, branch: miss}},
		// Of five trips, only the last misses.
		rule{"it outlives its branch", "il $3,5; hbrr 1f,2f; lnop; 2: ai $3,$3,-1; gap 20; 1: brnz $3,2b",
			cost{dual: 1, single: 1 + 5*22 + 1, branch: miss}},
	)

	changed := isa.CellBE
	changed.BranchMiss = 30
	changed.HintDelay = 9
	changed.HintGap = 3
	checkRules(t, changed,
		rule{"the gap and the delay are parameters", hinted(3), cost{single: 6, branch: 9 - 5}},
		rule{"and so is the miss", hinted(2), cost{single: 5, branch: 30}},
	)
}

func TestAddressesWrapAtTheEndOfTheStore(t *testing.T) {
	for size := 64 << 10; size <= isa.MaxLocalStore; size *= 2 {
		source := fmt.Sprintf(`
			il $3,7; ilhu $4,%d    # the size
			stqd $3,0x1000($4); lqa $5,0x1000
			stqa $3,-16; lqd $6,-16($4)    # an absolute address is signed
			ila $7,2f; a $7,$7,$4; hbr 1f,$7; gap 20; 1: bi $7; 2:`, size>>16)
		everyWay(t, isa.CellBE, size, source, func(t *testing.T, core *spu.Core) {
			if seven := spu.Splat(7); core.Reg[5] != seven || core.Reg[6] != seven || core.LS[size-1] != 7 {
				t.Errorf("in %d bytes, the loads give %v and %v", size, core.Reg[5], core.Reg[6])
			}
			if lost := core.Pipeline.Cycles[trace.Branch]; lost != 0 {
				t.Errorf("in %d bytes, a hinted branch loses %d cycles", size, lost)
			}
		})
	}
}

// onOperands returns a program that runs some instructions with a in $4 and b in $5.
func onOperands(instructions string, a, b spu.Quad) string {
	long := func(q spu.Quad) string { return fmt.Sprintf(".long %#x,%#x,%#x,%#x", q[3], q[2], q[1], q[0]) }
	const source = "lqr $4,x; lqr $5,y; %s; stop; .data; .align 4; x: %s; y: %s; .text"
	return fmt.Sprintf(source, instructions, long(a), long(b))
}

func TestNumberFormats(t *testing.T) {
	// A double is given by its upper word.
	const one, half, two, largest = 0x3f800000, 0x3f000000, 0x40000000, 0x7fffffff
	single := spu.Splat
	double := func(upper uint32) spu.Quad { return spu.Quad{1: upper, 3: upper} }
	for _, c := range []struct {
		name, inst string
		a, b, want spu.Quad
	}{
		{"singles truncate", "fs $3,$4,$5", single(one), single(0x00800000), single(one - 1)},
		{"a denormal is zero", "fm $3,$4,$5", single(0x007fffff), single(0x7e800000), single(0)},
		{"exponent 255 is ordinary", "fm $3,$4,$5", single(0x7f800000), single(half), single(0x7f000000)},
		{"overflow saturates", "fm $3,$4,$5", single(0x7f000000), single(0x7f000000), single(largest)},
		{"there is no NaN", "fs $3,$4,$5", single(largest), single(largest), single(0)},
		// (1 + 2⁻²³)² - (1 + 2⁻²²) is 2⁻⁴⁶.
		{"multiply-adds round once", "fms $3,$4,$4,$5", single(one + 1), single(one + 2), single((127 - 46) << 23)},
		{"frest and fi use the tables", "frest $3,$4; fi $3,$4,$3", single(one), single(0), single(0x3f7ff800)},
		{"so does frsqest", "frsqest $3,$4", single(one), single(0), single(0x3f7ffdf4)},

		{"a denormal double is zero", "dfm $3,$4,$5", double(0x00080000), double(0x7fe00000), double(0)},
		{"every NaN is the default", "dfa $3,$4,$5", double(0xfff40000), double(two), double(0x7ff80000)},
		{"doubles round to nearest", "dfs $3,$4,$5", double(two), double(0x10000000), double(two)},
		{"or as the status says", "il $6,0x500; fscrwr $6; dfs $3,$4,$5", double(two), double(0x10000000),
			spu.Quad{0xffffffff, two - 1, 0xffffffff, two - 1}},
	} {
		source := onOperands(c.inst, c.a, c.b)
		t.Run(c.name, func(t *testing.T) {
			everyWay(t, isa.CellBE, isa.LocalStore, source, func(t *testing.T, core *spu.Core) {
				if core.Reg[3] != c.want {
					t.Errorf("%s gives %08x, want %08x", c.inst, core.Reg[3], c.want)
				}
			})
		})
	}
}
