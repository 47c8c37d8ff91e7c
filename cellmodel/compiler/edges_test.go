package compiler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
)

var integerTypes = []string{"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"}

func bitsOf(integer string) (bits int) {
	fmt.Sscanf(strings.TrimPrefix(integer, "u"), "int%d", &bits)
	return bits
}

// edgeHarness prints a hash of a function's results on every pair of numbers near an edge.
const edgeHarness = `package main

type T = %s

var edges = [...]uint64{
	0, 1, 2, 3, 7, 8, 10, 15, 16, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256, 32767, 32768, 65535, 65536, 1<<24 + 1,
	1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 1<<32 + 1, 1<<48 + 12345, 1<<63 - 1, 1 << 63, 0x9e3779b97f4a7c15,
}

func truth(b bool) T {
	if b {
		return 1
	}
	return 0
}

//go:noinline
func try(name string, f func(x, y T) uint64) {
	var hash uint64
	for _, x := range edges {
		for _, y := range edges {
			for _, result := range [...]uint64{f(T(x), T(y)), f(T(-x), T(y)), f(T(x), T(-y)), f(T(-x), T(-y))} {
				hash = (hash<<7 | hash>>57) + result + 1
			}
		}
	}
	println(name, hash)
}

func main() {
`

// edgeProgram has a function for each operator, with a variable and with several constants.
func edgeProgram(integer string) File {
	bits := bitsOf(integer)
	expressions := []string{
		"x + y", "x - y", "x * y", "x & y", "x | y", "x ^ y", "x &^ y", "-x", "^x", "min(x, y)", "max(x, y)",
		"x / (y + truth(y == 0))", "x % (y + truth(y == 0))", "x << uint64(y)", "x >> uint64(y)", "x << uint8(y)",
		"x >> uint8(y)", "x >> (y & 63)", "truth(x < y)", "truth(x <= y)", "truth(x == y)", "truth(x > 7)", "x * 3",
		"x * 7", "x * 100", "(x & 127) * (y & 127)", "(x & 127) / 7", "float64(x) / 4 * 0 + float64(x >> 12 & 99)",
		"T(float64(x >> 12))", "T(float32(x & 127))",
	}
	for _, to := range integerTypes {
		expressions = append(expressions, to+"(x)")
	}
	for _, count := range []int{1, 7, bits / 2, bits - 1, bits, 70} {
		expressions = append(expressions, fmt.Sprint("x << ", count), fmt.Sprint("x >> ", count))
	}
	divisors := []string{"1", "2", "3", "7", "10", "64", fmt.Sprintf("(1<<%d - 1)", bits-1)}
	if strings.HasPrefix(integer, "int") {
		divisors = append(divisors, "-1", "-5", fmt.Sprintf("(-1 << %d)", bits-1))
	} else {
		divisors = append(divisors, fmt.Sprintf("(1<<%d - 1)", bits))
	}
	for _, d := range divisors {
		expressions = append(expressions, "x / "+d, "x % "+d)
	}
	source := fmt.Sprintf(edgeHarness, integer)
	for _, e := range expressions {
		source += fmt.Sprintf("\ttry(%q, func(x, y T) uint64 { return uint64(%s) })\n", e, e)
	}
	return File{Name: integer + ".go", Source: []byte(source + "}\n")}
}

func TestIntegersAtTheirEdges(t *testing.T) {
	var programs []File
	for _, integer := range integerTypes {
		programs = append(programs, edgeProgram(integer))
	}
	agreeWithGo(t, programs)
}

// singleQuotient returns x/y as the SPU's float32 holds it: truncated, with no denormals, infinities or -0.
// All three numbers are given by their bits.
func singleQuotient(x, y uint32) uint32 {
	const sign, fractionBits, bias = 1 << 31, 23, 127
	value := func(bits uint32) float64 {
		exponent := int(bits &^ sign >> fractionBits)
		if exponent == 0 {
			return 0
		}
		significand := bits%(1<<fractionBits) + 1<<fractionBits
		return math.Ldexp(float64(significand), exponent-bias-fractionBits)
	}
	quotient := value(x) / value(y)
	switch {
	case value(x) == 0 || quotient < 0x1p-126:
		return 0
	case quotient >= 0x1p129:
		return (x^y)&sign | math.MaxInt32
	}
	fraction, exponent := math.Frexp(quotient) // the fraction is from 0.5 to 1
	fractionField := uint32((2*fraction - 1) * (1 << fractionBits))
	return (x^y)&sign | uint32(exponent-1+bias)<<fractionBits | fractionField
}

func TestSinglesDivideOverTheirWholeRange(t *testing.T) {
	edges := []uint32{0, 1, 0x0080_0000, 0x0080_0001, 0x00ff_ffff, 0x7e80_0000, 0x7f80_0000, 0x7fff_ffff}
	for _, x := range []float32{1e-35, 0.25, 1, -1, 3, 1e38, -3e38} {
		edges = append(edges, math.Float32bits(x))
	}
	var pairs [][2]uint32
	for _, x := range edges {
		for _, y := range edges {
			pairs = append(pairs, [2]uint32{x, y})
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		pairs = append(pairs, [2]uint32{random.Uint32(), random.Uint32()})
	}
	var table strings.Builder
	for _, p := range pairs {
		fmt.Fprintf(&table, "{%d, %d},\n", p[0], p[1])
	}
	source := fmt.Sprintf(`package main
import "math"
var pairs = [...][2]uint32{%s}
func main() {
	for _, p := range &pairs {
		println(math.Float32bits(math.Float32frombits(p[0]) / math.Float32frombits(p[1])))
	}
}`, &table)
	got := strings.Fields(onSPU(t, File{Name: "t.go", Source: []byte(source)}))
	for i, p := range pairs {
		want := fmt.Sprint(singleQuotient(p[0], p[1]))
		if got[i] != want {
			t.Fatalf("%#x / %#x has the bits %s, want %s", p[0], p[1], got[i], want)
		}
	}
}

// Fast mode needs a routine whose branches see no data.
func TestDividingSinglesTakesNoBranch(t *testing.T) {
	const source = "package k\nfunc Divide(x *[4]float32) { x[0] /= x[1]; x[2] /= x[3] }"
	r := Compile(fstest.MapFS{"k.go": {Data: []byte(source)}}, Options{}, "Divide")[0]
	if r.Err() != nil || r.DataDependent {
		t.Errorf("error %v, data-dependent %v", r.Err(), r.DataDependent)
	}
}

func TestDenormalDoublesCompareAsZero(t *testing.T) {
	const source = `package main
var x = [...]float64{5e-324, -1e-310, 3e-308}
func main() {
	for _, v := range &x {
		println(v < 0, v == 0, v > 0, v == x[0])
	}
}`
	const want = "false true false true\n" + "false true false true\n" + "false false true false\n"
	if got := onSPU(t, File{Name: "t.go", Source: []byte(source)}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
