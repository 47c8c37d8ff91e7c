package spu_test

import (
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/testenv"
)

// Andrew Church's test was validated on a Cell. It is a routine that returns the number of its checks that failed.
func TestChurchsChecksPass(t *testing.T) {
	routine, err := os.ReadFile(testenv.Data(t, "church/cell-spu.s"))
	if err != nil {
		t.Fatal(err)
	}
	const failures = 0x20000
	caller := fmt.Sprintf(`
		ila $4,0x18000; ila $5,%d; lqr $6,seed; brsl $0,test; stop
		.align 4; seed: .long 0,1,2,4
		`, failures)
	everyWay(t, isa.CellBE, isa.LocalStore, caller+string(routine), func(t *testing.T, core *spu.Core) {
		if failed := int32(core.Reg[3][spu.Preferred]); failed != 0 {
			t.Errorf("%d checks fail, and the first one's record is %x", failed, core.LS[failures:failures+64])
		}
	})
}

func TestStatusFlags(t *testing.T) {
	const (
		one, half, tiny, huge          = 0x3f800000, 0x3f000000, 0x00800000, 0x7f000000
		differs, underflow, overflow   = 1, 2, 4
		doubleOne, infinity, quietNaN  = 0x3ff00000, 0x7ff00000, 0x7ff80000
		denormal, nan, invalid         = 0x100, 0x200, 0x400
		inexact, tooSmall, tooLarge    = 0x800, 0x1000, 0x2000
		doubleTiny, doubleHuge, toZero = 0x00100000, 0x7fe00000, "il $6,0x500; shlqbyi $6,$6,12; fscrwr $6; "
	)
	// Each case is in one lane, and the others hold numbers that raise nothing. A double is given by its upper word.
	single := func(w uint32) spu.Quad { return spu.Quad{one, one, w, one} }
	double := func(upper uint32) spu.Quad { return spu.Quad{1: doubleOne, 3: upper} }
	for _, c := range []struct {
		name, inst string
		a, b, want spu.Quad
	}{
		{"truncation raises nothing", "fa $3,$4,$5", single(one), single(tiny), spu.Quad{}},
		{"overflow", "fm $3,$4,$5", single(huge), single(huge), spu.Quad{2: overflow | differs}},
		{"underflow", "fm $3,$4,$5", single(tiny), single(half), spu.Quad{2: underflow | differs}},
		{"underflow by cancelling", "fs $3,$4,$5", single(tiny + 1), single(tiny), spu.Quad{2: underflow | differs}},
		{"a tiny product is not a result", "fma $3,$4,$5,$4", single(tiny), single(half), spu.Quad{}},
		{"a result of exponent 255", "fa $3,$4,$5", single(huge), single(huge), spu.Quad{2: differs}},
		{"an operand of exponent 255", "fm $3,$4,$5", single(huge + tiny), single(0), spu.Quad{2: differs}},
		{"a denormal operand", "fnms $3,$4,$4,$5", single(one), single(1), spu.Quad{2: differs}},
		{"constants raise flags too", "ilhu $4,0x7f00; fm $3,$4,$4", single(0), single(0),
			spu.Splat(overflow | differs)},
		{"flags stay raised", "fm $3,$4,$5; fa $3,$5,$5", single(tiny), single(half), spu.Quad{2: underflow | differs}},
		{"until they are written", "fm $3,$4,$5; fscrwr $6", single(tiny), single(half), spu.Quad{}},
		{"a reciprocal of zero", "frest $3,$4", single(0), single(0), spu.Quad{0: 0x400}},
		{"or of a denormal's root", "frsqest $3,$4", single(1), single(0), spu.Quad{0: 0x400}},
		{"interpolation underflows", "fi $3,$4,$5", single(one + 1), single(tiny + 1),
			spu.Quad{2: underflow | differs}},
		{"so does conversion", "csflt $3,$4,127", single(1), single(0), spu.Quad{2: underflow | differs}},
		{"but not to integers", "cflts $3,$4,0", single(huge + tiny), single(0), spu.Quad{}},

		{"an exact double", "dfa $3,$4,$5", double(doubleOne), double(doubleOne), spu.Quad{}},
		{"an inexact one", "dfs $3,$4,$5", double(doubleOne), double(0x30000000), spu.Quad{2: inexact}},
		{"double overflow", "dfm $3,$4,$5", double(doubleHuge), double(doubleHuge), spu.Quad{2: tooLarge | inexact}},
		{"even if it is rounded down", toZero + "dfa $3,$4,$5", double(doubleHuge), double(doubleHuge),
			spu.Quad{2: tooLarge | inexact, 3: 0x500}},
		{"double underflow", "dfm $3,$4,$5", double(doubleTiny), double(doubleTiny), spu.Quad{2: tooSmall | inexact}},
		{"is never exact", "dfm $3,$4,$5", double(doubleTiny), double(0x3fe00000), spu.Quad{}},
		{"a denormal double", "dfma $3,$4,$5", double(1), double(doubleOne), spu.Quad{2: denormal}},
		{"infinity less infinity", "dfs $3,$4,$5", double(infinity), double(infinity), spu.Quad{2: invalid}},
		{"zero times infinity", "dfm $3,$4,$5", double(infinity), double(0), spu.Quad{2: invalid}},
		{"a quiet NaN", "dfa $3,$4,$5", double(quietNaN), double(0), spu.Quad{2: nan}},
		{"a signalling one", "dfa $3,$4,$5", double(infinity + 1), double(0), spu.Quad{2: nan | invalid}},
		{"narrowing overflows", "frds $3,$4", double(doubleHuge), double(0), spu.Quad{2: tooLarge | inexact}},
		{"extending a denormal", "fesd $3,$4", double(1), double(0), spu.Quad{2: denormal}},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := onOperands(c.inst+"; fscrrd $3", c.a, c.b)
			everyWay(t, isa.CellBE, isa.LocalStore, source, func(t *testing.T, core *spu.Core) {
				if core.Reg[3] != c.want {
					t.Errorf("%s leaves the status %04x, want %04x", c.inst, core.Reg[3], c.want)
				}
			})
		})
	}
}

func TestFlagsAreKeptOnlyForCodeThatReadsThem(t *testing.T) {
	const overflow = "ilhu $3,0x7f00; fm $3,$3,$3; "
	core := spu.New(isa.CellBE, isa.LocalStore, false)
	run := func(load func(int, []byte), source string) spu.Reason {
		image, err := asmtext.Assemble("flags.s", source+"stop")
		if err != nil {
			t.Fatal(err)
		}
		load(0, image.Bytes)
		core.PC = 0
		return core.Run(math.MaxInt32).Reason
	}
	run(core.LoadCode, overflow)
	if core.KeepsFlags() {
		t.Error("the core keeps flags that nothing reads")
	}
	if reason := run(core.Write, "fscrrd $4; "); reason != spu.FlagsUnknown {
		t.Errorf("a read that came too late ended with %v", reason)
	}
	reason := run(core.Write, "fscrwr $5; "+overflow+"fscrrd $4; ")
	if reason != spu.Stopped || core.Reg[4] != spu.Splat(5) {
		t.Errorf("after a write, a read ended with %v and gave %x", reason, core.Reg[4])
	}
}
