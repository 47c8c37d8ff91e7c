package escape

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
)

const declarations = `package p
type node struct { next *node; p *int }
var global *int
var hook func()
func same(p *int) *int { return p }
func second(p, q *int) *int { return q }
func keep(p *int) { global = p }
func set(holder **int, p *int) { *holder = p }
func far(n *node) *int { return n.next.next.next.p }
func even(p *int, n int) { if n > 0 { odd(p, n-1) } }
func odd(p *int, n int) { if n > 0 { even(p, n-1) } else { keep(p) } }
func apply(f func(*int), p *int) { f(p) }
func ignore(*int) {}
`

func TestFind(t *testing.T) {
	// Each is the signature and the body of a function, and the variables that escape.
	for source, want := range map[string]string{
		"() int { x := 1; p := &x; return *p }":                                    "",
		"() *int { x := 1; return &x }":                                            "x",
		"() { x := 1; global = &x }":                                               "x",
		"(n *node) { x := 1; n.p = &x }":                                           "x",
		"() []int { var x [4]int; return x[1:] }":                                  "x",
		"() *node { x := 1; var n node; n.p = &x; return &n }":                     "x n",
		"() int { x := 1; return *same(&x) }":                                      "",
		"() *int { x, y := 1, 2; return second(&x, &y) }":                          "y",
		"() { x := 1; keep(same(&x)) }":                                            "x",
		"() { x := 1; var p *int; set(&p, &x) }":                                   "",
		"(p **int) { x := 1; set(p, &x) }":                                         "x",
		"() { x := 1; even(&x, 3) }":                                               "x",
		"() { x := 1; apply(ignore, &x) }":                                         "",
		"() { x := 1; apply(keep, &x) }":                                           "x",
		"() int { x := 1; f := func() { x++ }; f(); return x }":                    "",
		"() { x := 1; hook = func() { x++ } }":                                     "x closure",
		"() { x := 1; func() { global = &x }() }":                                  "x",
		"(to []*int) { x := 1; from := [1]*int{&x}; copy(to, from[:]) }":           "x",
		"(to []*int) { x := 1; _ = append(to, &x) }":                               "x",
		"(to []int) { from := [1]int{1}; copy(to, from[:]) }":                      "",
		"() { for range 3 { x := 1; ignore(&x) } }":                                "",
		"() { var n node; for range 3 { x := 1; n.p = &x } }":                      "x",
		"() { for range 3 { var n node; x := 1; n.p = &x } }":                      "",
		"() *int { x := 1; var a, b node; a.next = &b; b.p = &x; return far(&a) }": "x",
		"() int { x := 1; var a, b node; a.next = &b; b.p = &x; return *far(&a) }": "",
	} {
		program, err := load.Load([]load.File{{Name: "p.go", Source: []byte(declarations + "func F" + source)}})
		if err != nil {
			t.Fatal(err)
		}
		functions, _ := program.Reachable(program.Main.Func("F"))
		var got []string
		for _, v := range Find(functions) {
			name := "closure"
			if variable, ok := v.(*ssa.Alloc); ok {
				name = variable.Comment
			}
			got = append(got, name)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("in func F%s, %v escape; want [%s]", source, got, want)
		}
	}
}
