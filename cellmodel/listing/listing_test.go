package listing_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/listing"
	"github.com/cellbench/cellbench/cellmodel/machine"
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
	r := analyse(t, `a $49,$8,$10; lqx $51,$6,$9; ila $47,66051; lqx $52,$6,$11; ai $7,$7,-1; fma $50,$51,$12,$52; stqx $50,$6,$11
		lqx $48,$8,$10; ai $8,$8,4; lqa $44,0x100; lqx $43,$6,$9; rotqby $46,$48,$49; shufb $45,$46,$46,$47
		fm $42,$12,$45; fma $41,$42,$44,$43; stqx $41,$6,$9; ai $6,$6,16`)[0]
	var got []int64
	for _, l := range r.Lines {
		got = append(got, l.Cycle)
	}
	if want := []int64{0, 0, 1, 1, 2, 7, 13, 14, 15, 15, 16, 20, 24, 28, 34, 40, 41}; !slices.Equal(got, want) || r.Lines[6].Stalls() != "5 for $50" {
		t.Errorf("got %v and %q, want %v", got, r.Lines[6].Stalls(), want)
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
		{"hbrr 2f,1f; 1: ai $3,$3,-1; hbr 3f,$0; il $4,0" + end + "; 3: bi $0", 22, listing.BranchMiss, "replaces this branch's"},
		{hinted + ".rept 9; il $4,0; .endr" + end, 10, listing.EvenPipe, ""},
		{hinted + ".rept 9; fsmbi $4,0; .endr" + end, 11, listing.OddPipe, ""},
		{hinted + "il $6,0; .rept 8; il $4,0; fsmbi $5,0; .endr" + end, 19, listing.Pairing, "8 pairs from here are misaligned"},
		{hinted + "fsmbi $5,0; il $4,0; il $6,0" + end, 4, listing.Pairing, "if swapped"},
		{hinted + "fa $5,$5,$4" + end, 6, listing.Recurrence, "6 cycles for the $5"},
		{hinted + "lqd $4,0($6); fa $5,$4,$4; stqd $5,0($6)" + end, 15, listing.Latency, "unroll"},
		{hinted + "dfa $5,$4,$4; dfa $6,$4,$4" + end, 16, listing.DoublePrecision, "holds both pipes"},
	} {
		r := analyse(t, c.source)[0]
		advice := fmt.Sprint(r.Advice)
		if l := r.Loops[0]; l.Cycles != c.cycles || l.Bottleneck != c.bottleneck || !strings.Contains(advice, c.advice) || c.advice == "" && len(r.Advice) > 0 {
			t.Errorf("%s:\n%v cycles, %s, %s", c.source, l.Cycles, l.Bottleneck, advice)
		}
	}
}

func randomCode(r *rand.Rand, n int) string {
	forms := []string{"a $%d,$%d,$%d", "fma $%d,$%d,$%d,$9", "shufb $%d,$%d,$%d,$9", "mpy $%d,$%d,$%d", "lqx $%d,$%d,$%d", "stqd $%[1]d,-32($1)", "lnop # %d%d%d", "dfa $%d,$%d,$%d"}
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
		loop := []string{"", "hbrr 2f,1f\n"}[i%2] + "1: ai $3,$3,-1\n" + randomCode(r, 1+r.IntN(70)) + "2: brnz $3,1b; stop 1"
		run := func(trips int) int64 {
			m, _ := asmtext.Assemble("t.s", fmt.Sprintf("il $3,%d; %s", trips, loop))
			e, err := cellmodel.New(ps3, cellmodel.Options{}).Exec(t.Context(), m, cellmodel.Launch{SPEs: 1})
			if err != nil {
				t.Fatal(err)
			}
			return e.Cycles()
		}
		if got, want := analyse(t, "il $3,0;"+loop)[0].Loops[0].Cycles, float64(run(90)-run(30))/60; got != want {
			t.Errorf("%v cycles a trip, and %v on the chip:\n%s", got, want, loop)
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
