package main

type point struct{ x, y int16 }

type mixed struct {
	flag  bool
	small int8
	wide  uint64
	at    point
	ratio float64
	name  string
}

type big struct {
	cells [40]int32
	tail  uint8
}

type node struct {
	next  *node
	value int32
}

type inner struct{ a, b uint8 }

type outer struct {
	inner
	c int16
}

func (i *inner) bump()      { i.a++ }
func (i inner) sum() int    { return int(i.a) + int(i.b) }
func (p point) flip() point { return point{p.y, p.x} }

var (
	corners = [...]point{{1, 2}, {-3, 4}, 3: {5, -6}}
	primes  = []int32{2, 3, 5, 7, 11}
	words   = []string{"local", "store", ""}
	jagged  = [][]uint8{{1}, {2, 3}, nil}
	last    = &node{value: 3}
	list    = &node{&node{last, 2}, 1}
	sample  = mixed{true, -5, 1 << 40, point{7, 8}, 0.25, "sample"}
	squares = makeSquares()
	derived = primes[2] * squares.cells[3]
	alias   = &sample.small
	late    []int32
)

func init() { late = make([]int32, 3, 8) }

//go:noinline
func makeSquares() (b big) {
	for i := range b.cells {
		b.cells[i] = int32(i * i)
	}
	b.tail = 9
	return b
}

//go:noinline
func spoil(b big, m mixed) (big, mixed, int32) {
	b.cells[1] = -1
	m.at = m.at.flip()
	squares.cells[2] = 1000
	return b, m, b.cells[2]
}

//go:noinline
func set(p *int8, q *uint16, r *bool) { *p, *q, *r = -100, 60000, !*r }

//go:noinline
func reverse(n *node) (head *node) {
	for n != nil {
		n.next, head, n = head, n, n.next
	}
	return head
}

func values() {
	b, m, old := spoil(squares, sample)
	println(b.cells[1], b.cells[39], b.tail, squares.cells[1], old, m.at.x, m.name, sample.at.x, derived)
	println(b == squares, b == b, m == sample, sample == sample, corners[2] == point{}, corners == [4]point{})
	b, squares = squares, b
	println(b.cells[2], squares.cells[2], makeSquares().cells[derived%40])
	for i, x := range b.cells {
		b.cells[39-i] = x + 1 // the range is over a copy
	}
	println(b.cells[0], b.cells[39])
	b = big{}
	println(b.cells[7], b.tail, b == big{})
	for _, c := range corners {
		print(c.flip().x, ",")
	}
	var grid [3][5]int16
	for i := range 15 {
		grid[i%3][i%5] = int16(-i)
	}
	row := grid[derived%2]
	grid[1][1] = 0
	println(row[1], grid[2][4], len(grid[0]))
}

func pointers() {
	var s struct {
		a int8
		b uint16
		c bool
	}
	s.a, s.b = 1, 2
	set(&s.a, &s.b, &s.c)
	println(s.a, s.b, s.c)
	*alias = -77
	println(sample.small, sample.flag, sample.wide, sample.ratio)
	for n := reverse(list); n != nil; n = n.next {
		print(n.value, " ")
	}
	o := outer{inner{255, 2}, -1}
	o.bump()
	sum, bump := o.sum, o.bump
	bump()
	println(sum(), o.sum(), inner.sum(o.inner), (*outer).sum(&o), o.c)
	type tagged struct {
		x, y int16 `note:"same"`
	}
	println(tagged(corners[1]).x, (*tagged)(&corners[3]).y)
}

func slices() {
	println(len(words[0]), words[1], len(jagged[1]), jagged[1][1], jagged[2] == nil, primes != nil)
	late = append(append(late, 4, 5), primes[:2]...)
	println(len(late), cap(late), late[4], late[6], cap(late[1:2:4]), len(late[7:]))
	pair := [2]int32(primes[3:])
	(*[2]int32)(primes)[1] = 30
	println(pair[1], primes[1])
	var buffer [100]byte
	var hash uint32
	for n := 0; n < 84; n += 1 + n/9 {
		for _, from := range [...]int{0, 1, 7, 15, 16} {
			for to := range 17 {
				for i := range buffer {
					buffer[i] = byte(i)
				}
				copy(buffer[to:], buffer[from:from+n])
				clear(buffer[from+to:][:n/2])
				for _, b := range buffer {
					hash = hash*33 + uint32(b)
				}
			}
		}
	}
	println(hash, copy(buffer[97:], "abcdef"), buffer[99], [37]byte(buffer[1:]) == [37]byte(buffer[2:]))
}

func strings() {
	for i, r := range "aé€😀\xff\xe2\x82z" {
		print(i, ":", r, " ")
	}
	s := words[0]
	println(s[1], s[1:3], s < words[1], s == "local", s >= "locals", max(s, "m"), "" == words[2])
	switch words[1] {
	case "local":
		println("first")
	case "store":
		println("second")
	}
}

func main() {
	values()
	pointers()
	slices()
	strings()
}
