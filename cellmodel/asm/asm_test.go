package asm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// Addresses in the local store. The tests compare the bytes from dataAt on.
const (
	codeAt  = 0x100
	inputAt = 0x4000
	dataAt  = 0x20000
)

// seeded is the same random bytes on every run, enough to fill the local store from inputAt on.
var seeded = func() []byte {
	p := make([]byte, isa.LocalStore-inputAt)
	rand.NewChaCha8([32]byte{}).Read(p)
	return p
}()

// run calls a routine on a new SPU whose local store holds the seeded bytes, and returns that SPU.
func run(t *testing.T, r *Routine, args ...int) *spu.Core {
	t.Helper()
	if r.Err() != nil {
		t.Fatal(r.Err())
	}
	c := spu.New(isa.CellBE, isa.LocalStore, false)
	copy(c.LS[inputAt:], seeded)
	c.Write(codeAt, r.Code)
	c.PC, c.Return = codeAt, 0
	for i, arg := range args {
		c.Reg[abi.FirstArgument+i] = spu.Scalar(uint32(arg))
	}
	exit := c.Run(1e7)
	if exit.Reason != spu.Returned {
		t.Fatalf("%+v\n%v", exit, r)
	}
	return c
}

// randomBody declares three pointer arguments, and returns a function that emits a random loop body. The body has
// loop-carried values, instructions that update a register in place, and long dependence chains. The function after
// emits stores of the carried values and the pointers, so that a comparison of memory covers them too.
func randomBody(b *Builder, seed uint64) (body, after func()) {
	in, out := b.Arg(), b.Arg()
	both := b.Arg() // the body both loads and stores through this pointer
	carried := []Reg{b.Il(1), b.Il(2)}
	body = func() {
		random := rand.New(rand.NewPCG(seed, 0))
		values := append([]Reg{b.Lqd(0, in), b.Lqd(0, both)}, carried...)
		pick := func() Reg { return values[max(0, len(values)-1-random.IntN(8))] }
		for range random.IntN(40) {
			x, y := pick(), pick()
			switch random.IntN(9) {
			case 0:
				values = append(values, b.Lqd(16*random.IntN(4), in))
			case 1:
				b.To(carried[random.IntN(2)]).Xor(x, y)
			case 2:
				values = append(values, b.Mpyhha(b.Copy(x), x, y))
			case 3:
				b.Stqd(x, 0, both)
			case 4:
				values = append(values, b.Lqd(0, both))
			case 5:
				values = append(values, b.Pick(x, y, 1, 6, 3, 4))
			case 6:
				values = append(values, b.Rotqby(x, y))
			default:
				values = append(values, b.Mpya(x, y, pick()))
			}
		}
		b.To(out).Ai(out, 16)
		b.Stqd(pick(), 0, out)
		b.To(in).Ai(in, 16*random.IntN(20))
		b.To(both).Ai(both, -32)
	}
	return body, func() {
		b.Stqd(b.A(carried[0], carried[1]), 16, out)
		b.Stqd(b.A(in, both), 32, out)
	}
}

func TestPassesKeepTheMeaning(t *testing.T) {
	for seed := range uint64(120) {
		trips := []int{1, 2, 7, 50, 131}[seed%5]
		build := func(e effort, loop func(b *Builder, n int, body func())) []byte {
			r, err := compile("random", e, func(b *Builder) {
				b.Restrict()
				body, after := randomBody(b, seed)
				loop(b, trips, body)
				after()
			})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			return run(t, r, dataAt, dataAt+0x10000, dataAt+0x18000).LS[dataAt:]
		}
		inOrder := build(effort{lookahead: 1}, (*Builder).Times)
		if !bytes.Equal(build(efforts[0], (*Builder).Times), inOrder) {
			t.Errorf("seed %d: scheduling changed the result", seed)
		}
		if !bytes.Equal(build(efforts[2], (*Builder).Pipeline), inOrder) {
			t.Errorf("seed %d: pipelining changed the result", seed)
		}
	}
}

// Each program gives the same bytes with Pipeline as with Times.
func TestPipelineAmongOtherCode(t *testing.T) {
	mix := Build("mix", func(b *Builder) {
		sum := b.Il(0)
		for range MaxArgs {
			sum = b.A(b.Roti(sum, 3), b.Arg())
		}
		b.Result(sum)
	})
	for name, program := range map[string]func(b *Builder, loop func(body func()), in, out Reg, step, chain int){
		"in a loop, between calls": func(b *Builder, loop func(func()), in, out Reg, step, chain int) {
			sum := b.Il(0)
			b.Loop(b.Il(2), func() {
				loop(func() {
					x := b.Lqd(4000, in)
					for range chain {
						x = b.Rotqbyi(b.Mpy(x, x), 3)
					}
					b.Stqd(x, -4000, out)
					b.To(sum).A(sum, x)
					b.To(in).Add(in, step)
					b.To(out).Add(out, -step)
				})
				b.To(sum).Call(mix, slices.Repeat([]Reg{in, sum, out, b.LoadScalar(8192, in)}, MaxArgs/4)...)
			})
			b.Stqd(sum, 0, out)
		},
		"scalars that share a quadword": func(b *Builder, loop func(func()), in, out Reg, _, _ int) {
			b.Restrict()
			i := b.Il(0)
			loop(func() {
				b.StoreScalar(b.LoadScalar(0, b.A(in, i)), 4, b.A(out, i))
				b.To(i).Ai(i, 4)
			})
		},
	} {
		for _, n := range []int{-1, 0, 1, 2, 3, 4, 5, 45} {
			for _, step := range []int{16, -48, 496, -512, 528} {
				for _, chain := range []int{0, 1, 6} {
					build := func(loop func(*Builder, int, func()), e effort) []byte {
						r, err := compile(name, e, func(b *Builder) {
							program(b, func(body func()) { loop(b, n, body) }, b.Arg(), b.Arg(), step, chain)
						})
						if err != nil {
							t.Fatalf("%d trips, step %d, chain %d: %v", n, step, chain, err)
						}
						return run(t, r, 0x12000, dataAt+0x10000).LS[dataAt:]
					}
					pipelined := build((*Builder).Pipeline, efforts[0])
					inOrder := build((*Builder).Times, effort{lookahead: 1})
					if !bytes.Equal(pipelined, inOrder) {
						t.Errorf("%s: %d trips, step %d, chain %d: pipelining changed the result", name, n, step, chain)
					}
				}
			}
		}
	}
}

func TestPipelineFillsTheBusierPipe(t *testing.T) {
	const trips, chain = 2000, 5
	r := Build("horner", func(b *Builder) {
		p := b.Arg()
		b.Pipeline(trips, func() {
			x := b.Lqd(0, p)
			y := x
			for range chain {
				y = b.Fma(y, x, b.Float(1))
			}
			b.Stqd(y, 0, p)
			b.To(p).Ai(p, 16)
		})
	})
	cycles := run(t, r, dataAt).Pipeline.Cycle
	if cycles > trips*chain*1015/1000 {
		t.Errorf("%d cycles for %d instructions on the even pipe", cycles, trips*chain)
	}
}

func TestLoopsAreHintedAndPaired(t *testing.T) {
	for _, pairs := range []int{6, 20, 300} {
		r := Build("pairs", func(b *Builder) {
			n, x := b.Shape(), b.Il(0)
			b.Loop(n, func() {
				for range pairs {
					b.Fa(x, x)
					b.Rotqbyi(x, 4)
				}
			})
		})
		trip := run(t, r, 11).Pipeline.Cycle - run(t, r, 10).Pipeline.Cycle
		if trip > int64(pairs)+2 {
			t.Errorf("%d pairs take %d cycles a trip", pairs, trip)
		}
	}
}

func TestCallsAndBranches(t *testing.T) {
	magnitude := Build("magnitude", func(b *Builder) {
		x := b.Arg()
		b.If(b.Cgt(b.Word(0), x), func() { b.To(x).Sfi(x, 0) })
		b.Result(x)
	})
	r := Build("sum", func(b *Builder) {
		p, n := b.Arg(), b.Shape()
		sum := b.Il(0)
		b.Loop(n, func() {
			b.To(sum).A(sum, b.Call(magnitude, b.LoadScalar(4, p)))
			b.StoreScalar(sum, 4, p)
			b.To(p).Ai(p, 4)
		})
		b.Result(sum)
	})
	data := run(t, Build("nothing", func(*Builder) {})).LS[dataAt:]
	var want int32
	for i := range 9 {
		x := int32(binary.BigEndian.Uint32(data[4+4*i:]))
		want += max(x, -x)
	}
	c := run(t, r, dataAt, 9)
	got := c.Reg[abi.ResultRegister][spu.Preferred]
	if got != uint32(want) || binary.BigEndian.Uint32(c.LS[dataAt+32:]) != got {
		t.Errorf("sum is %d, want %d", got, uint32(want))
	}
	if !r.DataDependent {
		t.Error("a branch on loaded data was not noticed")
	}
}

func TestErrorsNameTheAuthorsLine(t *testing.T) {
	for want, write := range map[string]func(b *Builder){
		"is outside": func(b *Builder) { b.Ai(b.Arg(), 512) },
		"before it is written": func(b *Builder) {
			x := b.Arg()
			b.If(x, func() { x = b.Il(1) })
			b.Result(x)
		},
		"not a register":       func(b *Builder) { b.A(b.Arg(), 0) },
		"never placed":         func(b *Builder) { b.Br(new(Label)) },
		"writes to a constant": func(b *Builder) { b.To(b.Float(0)).Fa(b.Float(0), b.Arg()) },
		"dfma writes to a con": func(b *Builder) { b.Dfma(b.Double(0), b.Arg(), b.Arg()) },
		"use To(r).Copy":       func(b *Builder) { b.To(b.Arg()).Float(0) },
		"at the very end": func(b *Builder) {
			p := b.Arg()
			b.Result(b.Il(1))
			b.Stqd(p, 0, p)
		},
		"Result must come": func(b *Builder) {
			x := b.Arg()
			b.If(x, func() { b.Result(x) })
			b.Result(b.Il(1))
		},
		"does not outlive it": func(b *Builder) {
			sum := b.Arg()
			b.Pipeline(9, func() { sum = b.Ai(sum, 1) })
			b.Result(sum)
		},
		"not made by Build": func(b *Builder) { b.Call(&Routine{Name: "raw"}) },
		"130 from": func(b *Builder) {
			var values []Reg
			for i := range 130 {
				values = append(values, b.Il(i))
			}
			b.Fence()
			for _, v := range values {
				b.Stqd(v, 0, v)
			}
		},
	} {
		err := Build("bad", write).Err()
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "asm_test.go:") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func Example() {
	double := Build("double", func(b *Builder) {
		p, quads := b.Arg(), b.Shape()
		b.Loop(quads, func() {
			x := b.Lqd(0, p)
			b.Stqd(b.Fa(x, x), 0, p)
			b.To(p).Ai(p, 16)
		})
	})
	fmt.Print(double)
	// Output:
	// 0000  nop
	// 0004  hbrr .+32,.+12
	// 0008  ori $2,$4,0
	// 000c  lnop
	// 0010  ai $2,$2,-1
	// 0014  lqd $4,0($3)
	// 0018  fa $4,$4,$4
	// 001c  stqd $4,0($3)
	// 0020  ai $3,$3,16
	// 0024  brnz $2,.-20
	// 0028  bi $0
}
