package runner

import (
	"fmt"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/listing"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

func ps3With(t *testing.T, key string, value any) machine.Machine {
	t.Helper()
	m, err := machine.Preset("ps3")
	if err != nil {
		t.Fatal(err)
	}
	if err := m.Set(key, fmt.Sprint(value)); err != nil {
		t.Fatal(err)
	}
	return m
}

// checkTrip holds the interpreter, the translator and the listing to the cycles of one trip round a hinted loop. The
// loop starts with a pair that counts, and ends with a branch.
func checkTrip(t *testing.T, m machine.Machine, body string, want int64) *listing.Routine {
	t.Helper()
	loop := func(trips int) *object.Image {
		source := fmt.Sprintf("il $3,%d; hbrr 2f,1f; 1: ai $3,$3,-1; lnop; %s; 2: brnz $3,1b; stop 1", trips, body)
		image, err := asmtext.Assemble("t.s", source)
		if err != nil {
			t.Fatal(err)
		}
		return image
	}
	const trips = 500 // enough to be translated
	for _, interpret := range []bool{false, true} {
		cycles := func(image *object.Image) int64 {
			e, err := New(m, Options{Interpret: interpret}).Exec(t.Context(), image, Launch{SPEs: 1})
			if err != nil {
				t.Fatal(err)
			}
			return e.Cycles()
		}
		if got := cycles(loop(2*trips)) - cycles(loop(trips)); got != want*trips {
			t.Errorf("%q, interpreted %v: %d trips take %d cycles, want %d each", body, interpret, trips, got, want)
		}
	}
	routine := listing.Analyse(loop(trips), m.SPU.Timing())[0]
	if got := routine.Loops[0].Cycles; got != float64(want) {
		t.Errorf("%q: the listing gives %v cycles per trip, want %d", body, got, want)
	}
	return routine
}

func TestEachLatencyIsAParameter(t *testing.T) {
	const latency = 31
	for _, c := range []struct {
		key, body string
		rest      int64 // cycles of a trip besides the latency
	}{
		// Each of these waits for its own result of the trip before.
		{"spu.fixed_latency", "a $5,$5,$5", 1}, // and the branch waits for the count
		{"spu.shift_latency", "shli $5,$5,1", 0},
		{"spu.byte_latency", "cntb $5,$5", 0},
		{"spu.sp_latency", "fa $5,$5,$5", 0},
		{"spu.multiply_latency", "mpy $5,$5,$5", 0},
		{"spu.dp_latency", "dfa $5,$5,$5", 0},
		{"spu.shuffle_latency", "rotqbyi $5,$5,1", 0},
		{"spu.load_latency", "lqd $5,0x1000($5)", 0},
		{"spu.link_latency", "orx $5,$5", 0},
		// One pair comes before the read, and one waits for it.
		{"spu.channel_latency", "nop; rchcnt $5,$SPU_RdInMbox; a $6,$5,$5", 2},
	} {
		t.Run(c.key, func(t *testing.T) { checkTrip(t, ps3With(t, c.key, latency), c.body, latency+c.rest) })
	}
}

func TestSingleIssueIsAParameter(t *testing.T) {
	const body = ".rept 5; il $4,0; fsmbi $5,0; .endr; nop"
	checkTrip(t, ps3With(t, "spu.single_issue", false), body, 7)
	routine := checkTrip(t, ps3With(t, "spu.single_issue", true), body, 14)
	if bottleneck := routine.Loops[0].Bottleneck; bottleneck != listing.SingleIssue || len(routine.Advice) > 0 {
		t.Errorf("the bottleneck is %q, and the advice %v", bottleneck, routine.Advice)
	}
}

// A routine is scheduled for another machine only if it asks to be.
func TestRoutinesOnAChangedPipeline(t *testing.T) {
	const quads = 2048
	// square has three instructions on the even pipe and two on the odd one for each quadword.
	square := func(target isa.Timing) *asm.Routine {
		return asm.Build("square", func(b *asm.Builder) {
			b.Target(target)
			p := b.Arg()
			b.Pipeline(quads, func() {
				x := b.Lqd(0, p)
				for range 3 {
					x = b.Fm(x, x)
				}
				b.Stqd(x, 0, p)
				b.To(p).Ai(p, 16)
			})
		})
	}
	cyclesPerQuad := func(m machine.Machine, r *asm.Routine) float64 {
		var region trace.Region
		err := cellmodel.New(m, cellmodel.Options{}).Run(t.Context(), func(ppe *cellmodel.PPE) {
			region = ppe.Offload(1, func(s *cellmodel.SPE) { s.Call(r, s.Alloc(16*quads)) })
		})
		if err != nil {
			t.Fatal(err)
		}
		return float64(region.Cycles()) / quads
	}
	for _, c := range []struct {
		m     machine.Machine
		bound float64 // the fewest cycles in which a quadword's instructions can issue
	}{
		{ps3With(t, "spu.sp_latency", 20), 3},
		{ps3With(t, "spu.load_latency", 20), 3},
		{ps3With(t, "spu.single_issue", true), 5},
	} {
		asBuilt := cyclesPerQuad(c.m, square(isa.CellBE))
		rescheduled := cyclesPerQuad(c.m, square(c.m.SPU.Timing()))
		if rescheduled < c.bound || rescheduled > 1.1*c.bound || asBuilt < 1.1*rescheduled {
			t.Errorf("%s: %.2f cycles per quadword as built, and %.2f rescheduled",
				c.m.Changes()[0].Key, asBuilt, rescheduled)
		}
	}
}
