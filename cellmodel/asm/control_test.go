package asm

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
)

// A statement changes the variables v. It has two forms that must agree: emit adds it to a routine, and eval does it in
// Go.
type statement struct {
	emit func(b *Builder, v []Reg)
	eval func(v []uint32)
}

// A function is a routine, with a Go function that must return the same result.
type function struct {
	*Routine
	eval func(args []uint32) uint32
}

func randomFunction(r *rand.Rand, depth int) function {
	n := 1 + r.IntN(MaxArgs)
	body := randomBlock(r, n, depth)
	return function{
		Build("random", func(b *Builder) {
			v := make([]Reg, n)
			sum := b.Il(0)
			for i := range v {
				v[i] = b.Arg()
			}
			body.emit(b, v)
			for _, x := range v {
				sum = b.A(b.Roti(sum, 5), x)
			}
			b.Result(sum)
		}),
		func(v []uint32) (sum uint32) {
			body.eval(v)
			for _, x := range v {
				sum = bits.RotateLeft32(sum, 5) + x
			}
			return sum
		},
	}
}

func randomBlock(r *rand.Rand, vars, depth int) statement {
	list := make([]statement, r.IntN(5))
	for i := range list {
		list[i] = randomStatement(r, vars, depth)
	}
	return statement{
		func(b *Builder, v []Reg) {
			for _, s := range list {
				s.emit(b, v)
			}
		},
		func(v []uint32) {
			for _, s := range list {
				s.eval(v)
			}
		},
	}
}

// randomStatement returns an assignment, a branch, a loop or a call, nested up to depth levels. At depth 0 it is always
// an assignment.
func randomStatement(r *rand.Rand, vars, depth int) statement {
	x := r.IntN(vars) // x, y and z are the numbers of variables
	y := r.IntN(vars)
	z := r.IntN(vars)
	constant := r.Uint32() >> r.IntN(32)
	repeat := func(n int, body statement, v []uint32) {
		for range n {
			body.eval(v)
		}
	}
	kind := r.IntN(6)
	switch {
	case depth == 0 || kind == 0:
		return statement{
			func(b *Builder, v []Reg) {
				rotated := b.Roti(b.Splat(v[y], 0), 7)
				b.To(v[x]).Add(b.Xor(rotated, v[z]), int(constant))
			},
			func(v []uint32) { v[x] = (bits.RotateLeft32(v[y], 7) ^ v[z]) + constant },
		}
	case kind == 1:
		body := randomBlock(r, vars, depth-1)
		return statement{
			func(b *Builder, v []Reg) { b.If(b.Andi(v[x], 1), func() { body.emit(b, v) }) },
			func(v []uint32) { repeat(int(v[x]&1), body, v) },
		}
	case kind == 2:
		body := randomBlock(r, vars, depth-1)
		return statement{
			func(b *Builder, v []Reg) { b.Loop(b.Ai(b.Andi(v[x], 3), 1), func() { body.emit(b, v) }) },
			func(v []uint32) { repeat(int(v[x]&3)+1, body, v) },
		}
	case kind == 3:
		body := randomBlock(r, vars, 0)
		n := r.IntN(6) << r.IntN(4)
		return statement{
			func(b *Builder, v []Reg) { b.Pipeline(n, func() { body.emit(b, v) }) },
			func(v []uint32) { repeat(n, body, v) },
		}
	}
	f := randomFunction(r, depth-1)
	return statement{
		func(b *Builder, v []Reg) { b.To(v[x]).Call(f.Routine, cycle(v, y, len(f.Shapes))...) },
		func(v []uint32) { v[x] = f.eval(cycle(v, y, len(f.Shapes))) },
	}
}

// cycle returns n elements of values, from the index first on, wrapping round at the end.
func cycle[T any](values []T, first, n int) (list []T) {
	for i := range n {
		list = append(list, values[(first+i)%len(values)])
	}
	return list
}

func TestNestedControlAgreesWithGo(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		f := randomFunction(r, 3)
		args, values := make([]int, len(f.Shapes)), make([]uint32, len(f.Shapes))
		for i := range args {
			values[i] = r.Uint32()
			args[i] = int(values[i])
		}
		got, want := run(t, f.Routine, args...).Reg[abi.ResultRegister][spu.Preferred], f.eval(values)
		if got != want {
			t.Errorf("seed %d: got %#x, want %#x", seed, got, want)
		}
	}
}
