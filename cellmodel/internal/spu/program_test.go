package spu

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// assemble reads a file of testdata: labels, and instructions with all their operands.
func assemble(t testing.TB, name string) (program []isa.Inst) {
	text, err := os.ReadFile("testdata/" + name + ".s")
	if err != nil {
		t.Fatal(err)
	}
	var lines [][]string
	labels := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		if label, rest, ok := strings.Cut(line, ":"); ok {
			labels[label], line = 4*int64(len(lines)), rest
		}
		if words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n,()$", r) }); len(words) > 0 {
			lines = append(lines, words)
		}
	}
	for i, words := range lines {
		in, _ := isa.Lookup(words[0])
		for k, word := range words[1:] {
			v, ok := labels[word]
			if !ok {
				if v, err = strconv.ParseInt(word, 0, 32); err != nil {
					t.Fatal(err)
				}
			}
			switch o := in.Op.Info().Form.Operands[k]; {
			case o.IsRegister():
				*in.Register(o) = uint8(v)
			case o == isa.Hinted:
				in.Hinted = int32(v) - 4*int32(i)
			case o == isa.Relative:
				in.Imm = int32(v) - 4*int32(i)
			default:
				in.Imm = int32(v)
			}
		}
		program = append(program, in)
	}
	return program
}

func TestBranchyPrograms(t *testing.T) {
	words, x := make([]uint32, 8192), uint32(1)
	for i := range words {
		x ^= x << 13
		x ^= x >> 17
		x ^= x << 5
		words[i] = x
	}
	slices.Sort(words)
	var steps uint32
	for start := range 2000 {
		for n := start + 1; n != 1; steps++ {
			n = []int{n / 2, 3*n + 1}[n%2]
		}
	}
	for name, want := range map[string]uint32{"sort": words[4096], "fib": 46368, "collatz": steps} {
		pair := newTwins(t, assemble(t, name)...)
		pair[1].eager = false
		exit, difference := pair.run(1 << 40)
		if got := pair[1].Reg[3][Preferred]; exit.Reason != Stopped || got != want || difference != "" {
			t.Errorf("%s ended with %+v and %d, want %d. %s", name, exit, got, want, difference)
		}
	}
}

func BenchmarkBranchy(b *testing.B) {
	for _, name := range []string{"sort", "fib", "collatz"} {
		bothWays(b, name, func() *Core { return load(b, assemble(b, name)...) })
	}
}
