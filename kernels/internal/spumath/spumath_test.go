package spumath

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/kit"
)

func onSPE(t *testing.T, program func(*cellmodel.SPE)) {
	t.Helper()
	m, err := machine.Preset("qs20")
	if err == nil {
		chip := cellmodel.New(m, cellmodel.Options{})
		err = chip.Run(t.Context(), func(ppe *cellmodel.PPE) { ppe.Offload(1, program) })
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestFunctions(t *testing.T) {
	type code = func(Arithmetic, asm.Reg) asm.Reg
	trig := func(angle float64, which int) code {
		return func(b Arithmetic, x asm.Reg) asm.Reg {
			sin, cos := sinCos(b, x, angle)
			if which == 0 {
				return sin
			}
			return cos
		}
	}
	threeOver := func(quotient func(b Arithmetic, y, x asm.Reg) asm.Reg) code {
		return func(b Arithmetic, x asm.Reg) asm.Reg { return quotient(b, b.Float(3), x) }
	}
	unit := func(x float64) float64 { return x }
	wide := func(x float64) float64 { return math.Exp(40 * x * x * x) }
	for _, c := range []struct {
		name   string
		code   code
		want   func(float64) float64
		domain func(float64) float64 // from -1 to 1
		floor  float64               // below which the error is absolute
	}{
		{"log", func(b Arithmetic, x asm.Reg) asm.Reg { return Log(b, x, 1) }, math.Log, wide, 0},
		{"exp2", Exp2, math.Exp2, func(x float64) float64 { return 120 * x * x * x }, 0},
		{"sqrt", Sqrt, math.Sqrt, func(x float64) float64 { return wide(x) * math.Ceil(x+0.9) }, 0},
		{"over sqrt", threeOver(overSqrt), func(x float64) float64 { return 3 / math.Sqrt(x) }, wide, 0},
		{"divide", threeOver(divide), func(x float64) float64 { return 3 / x }, wide, 0},
		{"sine", trig(math.Pi/2, 0), func(x float64) float64 { return math.Sin(x * math.Pi / 2) }, unit, 0},
		{"cosine", trig(math.Pi/2, 1), func(x float64) float64 { return math.Cos(x * math.Pi / 2) }, unit, 1},
		{"narrow sine", trig(math.Pi/4, 0), func(x float64) float64 { return math.Sin(x * math.Pi / 4) }, unit, 0},
		{"narrow cosine", trig(math.Pi/4, 1), func(x float64) float64 { return math.Cos(x * math.Pi / 4) }, unit, 0},
	} {
		const n = 40_000
		in, out := make([]float32, n), make([]float32, n)
		for i := range in {
			in[i] = float32(c.domain(2*float64(i)/n - 1))
		}
		routine := asm.Build(c.name, func(b *asm.Builder) {
			p := b.Arg()
			kit.Vector.Each(b, n, func() {
				b.Stqd(c.code(b, b.Lqd(0, p)), 0, p)
				kit.Vector.Next(b, 1, p)
			})
		})
		onSPE(t, func(spe *cellmodel.SPE) {
			buffer := spe.Alloc(4 * n)
			cellmodel.Store(spe, buffer, in)
			spe.Call(routine, buffer)
			cellmodel.Load(spe, buffer, out)
		})
		for i, x := range in {
			want := c.want(float64(x))
			if !(math.Abs(float64(out[i])-want) <= 5e-7*max(math.Abs(want), c.floor)) {
				t.Errorf("%s of %g is %g, not %g", c.name, x, out[i], want)
				break
			}
		}
	}
}

func TestSumIsExact(t *testing.T) {
	const calls = 50
	source := rand.New(rand.NewPCG(1, 2))
	for style := range kit.Style(len(kit.Variants)) {
		for _, n := range []int{1, 4, 623} {
			terms := make([]uint32, n+3) // those past n must not count
			for i := range terms {
				terms[i] = source.Uint32()
			}
			var total, want float64
			for _, x := range terms[:n] {
				total += float64(x)
			}
			for _, x := range terms[:n] {
				want += calls * math.Pow(float64(x)-total/float64(n), 2)
			}
			routine := asm.Build("sum", func(b *asm.Builder) {
				sum, p := b.Arg(), b.Arg()
				Accumulate(b, style, sum, n, func() asm.Reg {
					defer style.Next(b, 1, p)
					return style.Load(b, 0, p)
				})
			})
			words := NewSum(float32(terms[0]))
			onSPE(t, func(spe *cellmodel.SPE) {
				buffer := spe.Alloc(SumBytes + 4*len(terms))
				cellmodel.Store(spe, buffer, slices.Concat(words, terms))
				for range calls {
					spe.Call(routine, buffer, buffer+SumBytes)
				}
				cellmodel.Load(spe, buffer, words)
			})
			mean, spread := ReadSum(words, calls*n)
			allowed := 1e-3*want + calls*(1<<16)
			if math.Abs(mean*float64(n)-total) > 0.01 || math.Abs(spread-want) > allowed {
				t.Errorf("%v, %d terms: total %.0f and spread %g, not %.0f and %g",
					style, n, mean*float64(n), spread, total, want)
			}
		}
	}
}
