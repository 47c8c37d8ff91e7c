package compiler

import (
	"fmt"
	"strings"
	"testing"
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
