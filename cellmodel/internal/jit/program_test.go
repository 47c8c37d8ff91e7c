package jit

import (
	"os"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/internal/longrun"
)

// assemble returns the code of one of the interpreter's test programs.
func assemble(t testing.TB, name string) []byte {
	source, err := os.ReadFile("../spu/testdata/" + name + ".s")
	if err != nil {
		t.Fatal(err)
	}
	image, err := asmtext.Assemble(name, string(source))
	if err != nil {
		t.Fatal(err)
	}
	return image.Bytes
}

// medianOfXorshift is what sort.s computes.
func medianOfXorshift() uint32 {
	words := make([]uint32, 8192)
	x := uint32(1)
	for i := range words {
		x ^= x << 13
		x ^= x >> 17
		x ^= x << 5
		words[i] = x
	}
	slices.Sort(words)
	return words[len(words)/2]
}

// collatzSteps is what collatz.s computes.
func collatzSteps() (steps uint32) {
	for start := 1; start <= 2000; start++ {
		for n := start; n != 1; steps++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
	}
	return steps
}

func TestBranchyPrograms(t *testing.T) {
	for name, want := range map[string]uint32{"sort": medianOfXorshift(), "fib": 46368, "collatz": collatzSteps()} {
		pair := twinsOf(new(Cache), func() *spu.Core { return newCore(assemble(t, name)) })
		exit := pair.check(t, 1<<40)
		if got := pair.translated.Reg[3][spu.Preferred]; exit.Reason != spu.Stopped || got != want {
			t.Errorf("%s ended with %+v and %d, want %d", name, exit, got, want)
		}
	}
}

func BenchmarkBranchy(b *testing.B) {
	longrun.Mark(b)
	for _, name := range []string{"sort", "fib", "collatz"} {
		bothWays(b, name, func() *spu.Core { return newCore(assemble(b, name)) })
	}
}
