package listing_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/listing"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/runner"
)

func analyse(t testing.TB, source string) []*listing.Routine {
	t.Helper()
	m, err := asmtext.Assemble("t.s", source)
	if err != nil {
		t.Fatal(err)
	}
	return listing.Analyse(m, isa.CellBE)
}

// The cycles are those of spu_timing's listing in IBM's SDK tutorial.
func TestEulerLoop(t *testing.T) {
	r := analyse(t, `a $49,$8,$10; lqx $51,$6,$9; ila $47,66051; lqx $52,$6,$11; ai $7,$7,-1
		fma $50,$51,$12,$52; stqx $50,$6,$11
		lqx $48,$8,$10; ai $8,$8,4; lqa $44,0x100; lqx $43,$6,$9; rotqby $46,$48,$49; shufb $45,$46,$46,$47
		fm $42,$12,$45; fma $41,$42,$44,$43; stqx $41,$6,$9; ai $6,$6,16`)[0]
	var got []int64
	for _, l := range r.Lines {
		got = append(got, l.Cycle)
	}
	want := []int64{0, 0, 1, 1, 2, 7, 13, 14, 15, 15, 16, 20, 24, 28, 34, 40, 41}
	if !slices.Equal(got, want) || r.Lines[6].Stalls() != "5 for $50" {
		t.Errorf("got %v and %q, want %v", got, r.Lines[6].Stalls(), want)
	}
}

func TestAdvisedDistanceOfAHintIsTheLeastThatIsHeeded(t *testing.T) {
	adviceAt := func(distance int) string {
		const head = "1: .rept 300; il $4,0; .endr;" // too long a loop for a hint before it
		source := head + fmt.Sprintf("hbrr 2f,1b; .rept %d; il $4,0; .endr; 2: brnz $3,1b", distance-1)
		return fmt.Sprint(analyse(t, source)[0].Advice)
	}
	const ignored = "too late to be heeded"
	if got := adviceAt(8); !strings.Contains(got, ignored) || !strings.Contains(got, "at least 9 instructions") {
		t.Errorf("a hint 8 instructions before its branch gets the advice %s", got)
	}
	if got := adviceAt(9); strings.Contains(got, ignored) {
		t.Errorf("a hint 9 instructions before its branch gets the advice %s", got)
	}
}

func TestBottlenecksAndAdvice(t *testing.T) {
	const hinted = "hbrr 2f,1f; .align 3; 1: ai $3,$3,-1; lnop;"
	const end = "; 2: brnz $3,1b"
	for _, c := range []struct {
		source             string
		cycles             float64
		bottleneck, advice string
	}{
		{"1: ai $3,$3,-1; .rept 10; il $4,0; .endr" + end, 29, listing.BranchMiss, "put an hbrr before the loop"},
		{"1: hbrr 2f,1b; ai $3,$3,-1; .rept 9; il $4,0; .endr" + end, 17, listing.BranchMiss, "6 cycles late"},
		{"1: ai $3,$3,-1; hbrr 2f,1b; il $4,0" + end, 21, listing.BranchMiss, "too late to be heeded"},
		{
			"hbrr 2f,1f; 1: ai $3,$3,-1; hbr 3f,$0; il $4,0" + end + "; 3: bi $0",
			22, listing.BranchMiss, "replaces this branch's",
		},
		{hinted + ".rept 9; il $4,0; .endr" + end, 10, listing.EvenPipe, ""},
		{hinted + ".rept 9; fsmbi $4,0; .endr" + end, 11, listing.OddPipe, ""},
		{
			hinted + "il $6,0; .rept 8; il $4,0; fsmbi $5,0; .endr" + end,
			19, listing.Pairing, "8 pairs from here are misaligned",
		},
		{hinted + "fsmbi $5,0; il $4,0; il $6,0" + end, 4, listing.Pairing, "if swapped"},
		{hinted + "fa $5,$5,$4" + end, 6, listing.Recurrence, "6 cycles for the $5"},
		{hinted + "lqd $4,0($6); fa $5,$4,$4; stqd $5,0($7)" + end, 15, listing.Latency, "unroll"},
		{
			hinted + "lqd $4,0($6); fa $5,$4,$4; stqd $5,0($6)" + end,
			15, listing.Recurrence, "through the local store of 13 cycles",
		},
		{hinted + ".rept 9; il $4,0; nop; .endr" + end, 20, listing.Pairing, "write lnop, and change 8 more"},
		{hinted + ".rept 9; lnop; fsmbi $4,0; .endr" + end, 20, listing.Pairing, "which gives 11 cycles per trip"},
		{hinted + ".rept 9; il $4,0; lnop; .endr" + end, 11, listing.EvenPipe, ""},
		{hinted + "dfa $5,$4,$4; dfa $6,$4,$4" + end, 16, listing.DoublePrecision, "holds both pipes"},
	} {
		r := analyse(t, c.source)[0]
		advice := fmt.Sprint(r.Advice)
		l := r.Loops[0]
		rightAdvice := strings.Contains(advice, c.advice) && (c.advice != "" || len(r.Advice) == 0)
		if l.Cycles != c.cycles || l.Bottleneck != c.bottleneck || !rightAdvice {
			t.Errorf("%s:\n%v cycles, %s, %s", c.source, l.Cycles, l.Bottleneck, advice)
		}
	}
}

// loopOf returns the listing of a hinted loop around a body.
func loopOf(t *testing.T, body string) *listing.Routine {
	return analyse(t, "hbrr 2f,1f; .align 3; 1: "+body+"; 2: brnz $2,1b; .data; .align 4; x: .space 32")[0]
}

func TestRecurrenceThroughTheLocalStore(t *testing.T) {
	const load, add = "lqd $5,0($3);", "fa $5,$5,$6;"
	for body, want := range map[string]float64{
		load + add + "stqd $5,0($3)":                            13,
		load + add + "stqd $5,16($3)":                           0,
		load + add + "stqd $5,0($4)":                            0,
		load + add + "stqd $5,0($3); ai $3,$3,16":               2,
		load + add + "stqd $5,16($3); ai $3,$3,16":              13,
		load + add + "ai $3,$3,16; stqd $5,16($3)":              6.5,
		load + add + "stqx $5,$4,$3; a $3,$3,$4":                13,
		load + add + "lr $4,$3; stqd $5,0($4)":                  13,
		load + add + "stqd $5,0($3); stqd $6,0($3)":             0,
		"stqd $6,0($3);" + load + add + "stqd $5,0($3)":         0,
		"shli $3,$9,4;" + load + add + "stqd $5,0($3)":          13,
		"lqd $3,32($1);" + load + add + "stqd $5,0($3)":         13,
		"lqr $5,x;" + add + "ila $4,x-16; stqd $5,16($4)":       13,
		"lqr $5,outside;" + add + "stqa $5,outside":             13,
		"lqr $5,outside;" + add + "stqr $5,another":             0,
		"ila $3,out;" + load + add + "ila $4,in; stqd $5,0($4)": 0,
	} {
		got := loopOf(t, body).Loops[0].Recurrence
		if got != want {
			t.Errorf("%s: the recurrence is %v cycles, not %v", body, got, want)
		}
	}
}

func TestAdviceKeepsTheResult(t *testing.T) {
	const slowSum = ".rept 6; xor $5,$5,$6; .endr"
	const longChain = "lqd $5,0($3); .rept 6; fa $5,$5,$6; .endr;"
	for _, c := range []struct{ body, says, never string }{
		{slowSum, "several accumulators", "unroll"},
		{slowSum + "; stqd $5,0($3)", "does not depend on it", "accumulators"},
		{slowSum + "; a $5,$5,$6", "does not depend on it", "accumulators"},
		{"fma $5,$6,$7,$5", "change its rounding", "accumulators"},
		{"xor $5,$5,$4; lqd $4,0($4)", "for the $4 of", "accumulators"},
		{"dfa $5,$4,$4; dfa $6,$4,$4", "holds both pipes", "single"},
		{longChain + "ai $3,$3,16", "stalls: unroll", "stored"},
		{longChain + "stqd $5,0($4); ai $3,$3,16", "if no trip loads what an earlier one stored", "stalls: unroll"},
		{longChain + "stqd $5,0($3)", "through the local store", "unroll"},
		{longChain + "stqd $5,64($3); ai $3,$3,16", "keep the loads and stores in order", "unroll"},
		{"lqd $5,0($3); .rept 50; fa $5,$5,$6; .endr; stqd $5,0($3); ai $3,$3,1", "whole quadword", "in a register"},
		{"fsmbi $5,0; il $4,0; il $6,0; il $7,0", "if swapped", "unroll"},
		{"fsm $5,$4; il $4,0; il $6,0; il $7,0", "", "if swapped"},
		{"fsmbi $5,0; 3: il $4,0; il $6,0; ila $7,3b", "", "if swapped"},
		{"lqd $5,0($3); il $4,0; fa $5,$5,$5", "", "if swapped"}, // which would gain nothing
	} {
		advice := fmt.Sprint(loopOf(t, c.body).Advice)
		if !strings.Contains(advice, c.says) || strings.Contains(advice, c.never) {
			t.Errorf("%s:\n%s", c.body, advice)
		}
	}
}

func TestOutsideSymbolsAreListedByName(t *testing.T) {
	var got []string
	for _, l := range analyse(t, "lqr $4,table + 16; ilhu $3,far@h; hbrr 1f,f; 1: brsl $0,f")[0].Lines {
		got = append(got, l.Text)
	}
	want := []string{"lqr $4,table+16", "ilhu $3,0x0 # far@h", "hbrr .Lc,f", "brsl $0,f"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Every swap that is advised for random code is made, and the registers and the local store must end as before.
func TestSwapsKeepTheResult(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	ps3, _ := machine.Preset("ps3")
	timing := isa.CellBE
	timing.LoadLatency = 1 // so that a dependent pair does not stall
	timing.ShuffleLatency = 1
	const before = "il $9,3; .irp r,10,11,12,13,14,15,16,17,18,19,20,21; ila $\\r,\\r*0x2345; .endr; lnop\n"
	const after = "lqd $9,-32($1); .irp r,9,10,11,12,13,14,15,16,17,18,19,20,21; wrch $ch28,$\\r; .endr; stop 1"
	assemble := func(lines []string) *object.Image {
		m, err := asmtext.Assemble("t.s", before+strings.Join(lines, "\n")+after)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	results := func(m *object.Image) []uint32 {
		e, err := runner.New(ps3, runner.Options{}).Exec(t.Context(), m, runner.Launch{SPEs: 1})
		if err != nil {
			t.Fatal(err)
		}
		return e.Endings[0].Mailbox
	}
	swaps := 0
	for range 60 {
		lines := strings.Split(randomCode(r, 30), "\n")
		original := assemble(lines)
		for _, advice := range listing.Analyse(original, timing)[0].Advice {
			if strings.Contains(advice.Text, "swapped") {
				i := original.Line(advice.Address).Line - 2 // lines[0] is the source's line 2
				lines[i], lines[i+1] = lines[i+1], lines[i]
				swaps++
			}
		}
		if !slices.Equal(results(assemble(lines)), results(original)) {
			t.Errorf("this gives other results:\n%s", strings.Join(lines, "\n"))
		}
	}
	if swaps == 0 {
		t.Error("no swap was advised")
	}
}

func randomCode(r *rand.Rand, n int) string {
	forms := []string{
		"a $%d,$%d,$%d", "fma $%d,$%d,$%d,$9", "shufb $%d,$%d,$%d,$9", "mpy $%d,$%d,$%d",
		"lqx $%d,$%d,$%d", "stqd $%[1]d,-32($1)", "lnop # %d%d%d", "dfa $%d,$%d,$%d",
	}
	var text strings.Builder
	for range n {
		fmt.Fprintf(&text, "\t"+forms[r.IntN(len(forms))]+"\n", 10+r.IntN(12), 10+r.IntN(12), 10+r.IntN(12))
	}
	return text.String()
}

func TestTripsTakeWhatTheyDoOnTheChip(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	ps3, _ := machine.Preset("ps3")
	for i := range 30 {
		hint := []string{"", "hbrr 2f,1f\n"}[i%2]
		loop := hint + "1: ai $3,$3,-1\n" + randomCode(r, 1+r.IntN(70)) + "2: brnz $3,1b; stop 1"
		run := func(trips int) int64 {
			m, _ := asmtext.Assemble("t.s", fmt.Sprintf("il $3,%d; %s", trips, loop))
			e, err := runner.New(ps3, runner.Options{}).Exec(t.Context(), m, runner.Launch{SPEs: 1})
			if err != nil {
				t.Fatal(err)
			}
			return e.Cycles()
		}
		got := analyse(t, "il $3,0;"+loop)[0].Loops[0].Cycles
		want := float64(run(90)-run(30)) / 60
		if got != want {
			t.Errorf("%v cycles per trip, and %v on the chip:\n%s", got, want, loop)
		}
	}
}

// BenchmarkLongFile assembles, times and prints 100,000 instructions.
func BenchmarkLongFile(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 6))
	var source strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&source, ".global f%[1]d; f%[1]d: hbrr 2f,1f\n1:%s2: brnz $3,1b\n\tbi $lr\n", i, randomCode(r, 97))
	}
	for b.Loop() {
		for _, routine := range analyse(b, source.String()) {
			routine.Write(io.Discard)
		}
	}
}

func ExampleAnalyse() {
	image, _ := asmtext.Assemble("sum.s", `
		sum:	lqd $5,0($4)
			fa $6,$6,$5
			ai $3,$3,-1
			brnz $3,sum`)
	loop := listing.Analyse(image, isa.CellBE)[0].Loops[0]
	fmt.Println(loop.Cycles, loop.Bottleneck)
	// Output: 28 branch penalty
}

func TestALongLoopsHintIsAdvisedInsideIt(t *testing.T) {
	for _, latch := range []string{"br", "bra"} {
		r := analyse(t, "1: .rept 300; il $4,0; .endr; "+latch+" 1b")[0]
		advice := fmt.Sprint(r.Advice)
		if !strings.Contains(advice, "put an hbrr at least") {
			t.Errorf("a loop that ends with %s gets the advice %s", latch, advice)
		}
	}
}
