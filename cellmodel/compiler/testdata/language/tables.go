package main

import "github.com/cellbench/cellbench/cellmodel/spu"

type entry struct {
	name   string
	apply  func(int) int
	target *int
	steps  [12]int8
}

func double(x int) int { return 2 * x }

var (
	seed    = double(4)
	squares = [...]int16{0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, -121}
	copied  = squares
	mixed   = [2][12]int{{1, 2, 11: 3}, {4, seed, 11: 5}}
	entries = [...]entry{
		{"one", double, &seed, [12]int8{1, 11: -1}},
		{"two", func(x int) int { return -x }, &mixed[1][1], [12]int8{2, 10: 3}},
	}
	changed = [12]int{5: 7}
	before  = change()
	after   = changed
)

func change() int {
	changed[5]++
	return changed[5]
}

type packed struct {
	a    uint8
	b    bool
	c, d int16
	e    float64
}

var (
	records [9]packed
	bytes   [64]uint8
)

//go:noinline
func fill(to []uint8, x uint8) { to[0], to[1], to[4], to[15] = x, 9, x+1, x+2 }

//go:noinline
func lane(v spu.Short8, i int) int16 { return v[i] + v[(i+3)&7] }

func main() {
	copied[1] = 77
	for i := range 12 {
		e := &entries[i%2]
		println(squares[i], copied[i], mixed[i%2][i], mixed[1][i], e.name, e.apply(i), *e.target, e.steps[i], after[i], before)
	}
	for i := range records {
		records[i] = packed{uint8(i), i%3 == 0, squares[i], -1, float64(i)}
	}
	for i, r := range records {
		println(r.a, r.b, r.c, r.d, int(r.e), lane(spu.Short8(squares[i/2:]), i&7))
	}
	for i := range 33 {
		fill(bytes[i:], uint8(i))
		sum := uint32(0)
		for _, b := range bytes {
			sum = sum*31 + uint32(b)
		}
		println(sum)
	}
}
