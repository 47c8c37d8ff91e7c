package compiler

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var (
	randomPrograms = flag.Uint64("programs", 12, "how many random programs to compare with Go")
	firstSeed      = flag.Uint64("seed", 0, "of the first random program")
)

func TestRandomProgramsAgreeWithGo(t *testing.T) {
	var programs []File
	for seed := *firstSeed; seed < *firstSeed+*randomPrograms; seed++ {
		programs = append(programs, randomProgram(seed))
	}
	agreeWithGo(t, programs)
}

// A generator writes a program that always ends, and whose meaning does not depend on the size of int or on the order
// in which an expression is evaluated. It may fail a bounds check.
type generator struct {
	*rand.Rand
	strings.Builder
	types     []string // the integer types that it uses
	counters  []string // of the loops that are open; each is an int from 0 to 40
	functions int      // that can be called
	names     int
	labels    []string
}

const randomDeclarations = `
var global%[1]s %[1]s = 5
var table%[1]s = [64]%[1]s{1, 2, 3, 9: 100}
var spare%[1]s [64]%[1]s
`

// Each function has these variables of each type. Its pointer and its slice may alias the others' memory.
const randomLocals = `	a%[1]s, b%[1]s := %[1]s(x), %[1]s(y)
	var local%[1]s [4]%[1]s
	p%[1]s, s%[1]s := %[2]s, %[3]s
	_, _, _, _, _ = a%[1]s, b%[1]s, local%[1]s, p%[1]s, s%[1]s
`

func randomProgram(seed uint64) File { return randomProgramOf(seed, 4) }

func randomProgramOf(seed uint64, functions int) File {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for _, i := range g.Perm(len(integerTypes))[:3] {
		g.types = append(g.types, integerTypes[i])
	}
	g.line("package main")
	fields := ""
	for _, t := range g.types {
		g.line(randomDeclarations, t)
		fields += fmt.Sprintf("f%[1]s %[1]s; v%[1]s []%[1]s; ", t)
	}
	g.line("type state struct { %s flag bool }", fields)
	g.line("type record struct { f%s %[1]s; f%s %[2]s; f%s %[3]s }", g.types[0], g.types[1], g.types[2])
	g.line("var shared state\nvar records [8]record\nvar hash uint32")
	g.line("func note(x uint64) { hash = hash*31 + uint32(x) ^ uint32(x>>32) }")
	for range functions {
		g.function()
	}
	g.main()
	return File{Name: fmt.Sprint("seed", seed, ".go"), Source: []byte(g.String())}
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) main() {
	g.line("func main() {\nvar own state")
	for _, t := range g.types {
		g.line("shared.v%[1]s, own.v%[1]s = table%[1]s[3:], spare%[1]s[:]", t)
		g.line("for i := range table%[1]s { table%[1]s[i] += %[1]s(uint32(i) * 2654435761 >> 9) }", t)
	}
	g.line("for round := range uint64(6) {")
	for f := range g.functions {
		g.line("note(f%d(%s, round*%d, uint64(hash)<<%d))", f, g.pick("&own", "&shared"), g.Uint32(), g.IntN(33))
		g.line("println(hash)")
	}
	g.line("}")
	for _, t := range g.types {
		g.line("for i, x := range table%[1]s { note(uint64(x + spare%[1]s[i] + records[i&7].f%[1]s)) }", t)
		g.line("println(hash, global%[1]s, own.f%[1]s, shared.f%[1]s)", t)
	}
	g.line("}")
}

func (g *generator) function() {
	g.line(g.pick("", "//go:noinline"))
	g.line("func f%d(z *state, x, y uint64) uint64 {", g.functions)
	for _, t := range g.types {
		pointer := g.pick("&global"+t, "&z.f"+t, "&table"+t+"[x&63]", "&records[y&7].f"+t, "&local"+t+"[1]")
		g.line(randomLocals, t, pointer, g.pick("z.v"+t, "table"+t+"[x&15:]", "spare"+t+"[1:50]"))
	}
	g.block(3, 3+g.IntN(5))
	for _, t := range g.types {
		g.line("x += uint64(a%[1]s ^ b%[1]s + local%[1]s[0] - local%[1]s[3])", t)
	}
	g.line("return x\n}")
	g.functions++
}

func (g *generator) block(depth, statements int) {
	for range statements {
		g.statement(depth)
	}
}

func (g *generator) statement(depth int) {
	t := g.pick(g.types...)
	kind := g.IntN(20)
	switch {
	case depth > 0 && kind < 4:
		g.line("if %s {", g.condition(2))
		g.block(depth-1, 1+g.IntN(2))
		if g.IntN(2) == 0 {
			g.line("} else {")
			g.block(depth-1, 1+g.IntN(2))
		}
		g.line("}")
	case depth > 0 && kind < 8 && len(g.counters) < 2:
		g.loop(depth, t)
	case depth > 0 && kind == 8:
		g.line("switch %s & 3 {\ncase 0:", g.place(t))
		g.block(depth-1, 1)
		g.line("%scase 1, 2:", g.pick("", "fallthrough\n"))
		g.block(depth-1, 1)
		g.line("}")
	case kind == 9 && len(g.labels) > 0:
		jump := g.pick("break ", "continue ") + g.pick(g.labels...)
		g.line("if %s { %s }", g.condition(1), g.pick(jump, jump, "return y"))
	case kind == 10 && g.functions > 0 && len(g.counters) == 0:
		g.line("y = f%d(%s, uint64(%s), y)", g.IntN(g.functions), g.pick("z", "&shared"), g.pick("a"+t, "b"+t))
	case kind == 11:
		g.line("copy(%s[a%s&15:], %s[b%[2]s&7:][:y&31])", g.slice(t), t, g.slice(t))
	case kind == 12:
		g.line("%s", g.pick("z.flag = "+g.condition(1), "records[x&7] = records[y&7]", "a"+t+", b"+t+" = b"+t+", a"+t))
	case kind == 13:
		g.storeNeighbours(t)
	default:
		g.line("%s %s %s", g.place(t), g.pick("=", "+=", "^="), g.expression(t, 3))
	}
}

// storeNeighbours writes elements, or fields, that may share a quadword.
func (g *generator) storeNeighbours(t string) {
	start := g.pick(append([]string{"x&15", "5", "14"}, g.counters...)...)
	if g.IntN(3) == 0 {
		g.line("records[(%s)&7] = record{%s, %s, %s}", start,
			g.expression(g.types[0], 1), g.expression(g.types[1], 1), g.expression(g.types[2], 1))
		return
	}
	g.line("{\nnear := %s[%s:][:6]", g.slice(t), start)
	for range 2 + g.IntN(4) {
		g.line("near[%d] %s %s", g.IntN(6), g.pick("=", "=", "+="), g.pick("7", "a"+t, g.expression(t, 1)))
	}
	g.line("}")
}

func (g *generator) loop(depth int, t string) {
	g.names++
	i, label := fmt.Sprint("i", g.names), fmt.Sprint("loop", g.names)
	limit := g.pick("3", "40", "int(y&31)", "min(len(s"+t+"), 40)")
	g.line("{\nn := %s\n%s:", limit, label)
	g.line(g.pick(
		"for %[1]s := range n {", "for %[1]s := 0; %[1]s < n; %[1]s++ {", "for %[1]s := n; %[1]s > 0; %[1]s-- {",
		"for %[1]s := 1; %[1]s <= n; %[1]s += 3 {", "for %[1]s := n - 1; %[1]s >= 0; %[1]s -= 2 {",
		"for %[1]s := 0; %[1]s != n; %[1]s++ {",
	), i)
	g.line("if _ = %s; false { continue %s }", i, label)
	g.counters = append(g.counters, i)
	g.labels = append(g.labels, label)
	g.block(g.IntN(depth), 1+g.IntN(3))
	g.counters = g.counters[:len(g.counters)-1]
	g.labels = g.labels[:len(g.labels)-1]
	g.line("}\n}")
}

func (g *generator) slice(t string) string {
	return g.pick("s"+t, "z.v"+t, "table"+t+"[:]", "spare"+t+"[:]")
}

func (g *generator) place(t string) string {
	index := g.pick("a", "b") + g.pick(g.types...) + "&31"
	if len(g.counters) > 0 && g.IntN(4) > 0 {
		index = g.pick(g.counters...) + g.pick("", "", "+1", "+8")
		if g.IntN(60) == 0 {
			index += "+15" // may be out of range
		}
	}
	element := g.slice(t) + "[" + index + "]"
	return g.pick("a"+t, "b"+t, "a"+t, "global"+t, "*p"+t, "z.f"+t, element, element, element,
		"records[("+index+")&7].f"+t, "local"+t+"["+g.pick("0", "1", "3")+"]")
}

func (g *generator) expression(t string, depth int) string {
	if depth == 0 || g.IntN(5) == 0 {
		if len(g.counters) > 0 && g.IntN(6) == 0 {
			return t + "(" + g.pick(g.counters...) + ")"
		}
		return "(" + g.place(t) + ")"
	}
	x, y := g.expression(t, depth-1), g.expression(t, depth-1)
	magnitude := g.Uint64() >> (65 - bitsOf(t)) // fits the type even if that is signed
	magnitude >>= g.IntN(bitsOf(t))
	constant := fmt.Sprint(magnitude | 1) // never zero, so that it can divide
	switch g.IntN(12) {
	case 0:
		return t + "(" + g.expression(g.pick(g.types...), depth-1) + ")"
	case 1:
		return "(" + x + g.pick(" / ", " % ") + g.pick(constant, "8", "("+y+" | 1)") + ")"
	case 2, 3:
		operator := g.pick(" << ", " >> ")
		count := g.pick(fmt.Sprint(g.IntN(bitsOf(t))), "uint8("+y+")", "("+y+" & 7)")
		return "(" + x + operator + count + ")"
	case 4:
		return g.pick("min", "max") + "(" + x + ", " + y + ")"
	case 5:
		return "(" + g.pick("-", "^") + x + ")"
	}
	return "(" + x + g.pick(" + ", " - ", " * ", " & ", " | ", " ^ ", " &^ ") + g.pick(y, y, constant) + ")"
}

func (g *generator) condition(depth int) string {
	if depth > 0 && g.IntN(3) == 0 {
		return g.pick("", "!") + "(" + g.condition(depth-1) + g.pick(" && ", " || ") + g.condition(depth-1) + ")"
	}
	if len(g.counters) > 0 && g.IntN(3) == 0 {
		return g.pick(g.counters...) + g.pick(" < ", " >= ", " != ") + g.pick("0", "3", "39", "n", "n-1")
	}
	t := g.pick(g.types...)
	left := g.expression(t, 1)
	operator := g.pick(" < ", " <= ", " == ", " != ", " > ")
	right := g.pick(g.expression(t, 1), "0", "77")
	comparison := left + operator + right
	return g.pick(comparison, comparison, comparison, "z.flag")
}
