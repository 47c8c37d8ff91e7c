package main

type number interface {
	~int8 | ~int32 | ~uint64 | ~float32
}

func sum[T number](values ...T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}

type stack[T any] struct {
	items [8]T
	n     int
}

func (s *stack[T]) push(x T) { s.items[s.n] = x; s.n++ }
func (s *stack[T]) pop() T   { s.n--; return s.items[s.n] }

func (s *stack[T]) all(yield func(int, T) bool) {
	for i := range s.n {
		if !yield(i, s.items[i]) {
			return
		}
	}
}

func find(s *stack[int16], want int16) int {
	for i, x := range s.all {
		if x < 0 {
			continue
		}
		if x == want {
			return i
		}
	}
	return -1
}

func ackermann(m, n int32) int32 {
	switch {
	case m == 0:
		return n + 1
	case n == 0:
		return ackermann(m-1, 1)
	}
	return ackermann(m-1, ackermann(m, n-1))
}

func even(n int) bool { return n == 0 || odd(n-1) }
func odd(n int) bool  { return n != 0 && even(n-1) }

// walk has a frame that an ai cannot make, which must survive its own calls.
func walk(depth int) (total int32) {
	var frame [2500]int32
	frame[depth*100] = int32(depth)
	if depth > 0 {
		total = walk(depth-1) + walk(depth/3)
	}
	return total + frame[depth*100] + frame[1]
}

// tangle is a loop with two ways in.
//
//go:noinline
func tangle(n int32) (steps int32) {
	if n&1 != 0 {
		goto second
	}
first:
	n -= 3
	steps++
second:
	n--
	steps += 10
	if n > 0 {
		goto first
	}
	return steps
}

func double(x int32) int32 { return 2 * x }
func negate(x int32) int32 { return -x }

var operations = [...]func(int32) int32{double, negate, func(x int32) int32 { return x * x }}

//go:noinline
func twice(f func(int32) int32, x int32) int32 { return f(f(x)) }

//go:noinline
func pick(c bool) (int8, uint64, float64, [2]float64) {
	if c {
		return -1, 1 << 63, 0, [2]float64{}
	}
	return 1, 2, 3.5, [2]float64{1, 2}
}

//go:noinline
func rotate(a, b, c int32, n int) (int32, int32, int32) {
	for range n {
		a, b, c = b, c, a
	}
	return a, b, c
}

func main() {
	println(sum[int8](100, 100), sum[uint64](1<<63, 1<<62), sum(float32(0.5), 2), sum[int32]())
	var s stack[int16]
	var pairs stack[struct{ a, b int8 }]
	for i := range int16(6) {
		s.push(i*i - 4)
		pairs.push(struct{ a, b int8 }{int8(i), -1})
	}
	println(find(&s, 5), find(&s, -3), s.pop(), pairs.pop().a)
	println(ackermann(2, 3), even(100), odd(100), walk(9), tangle(20), tangle(21))
	for i, f := range operations {
		calls := int32(0)
		counted := func(x int32) int32 {
			calls++
			return f(x) + int32(i)
		}
		result := twice(counted, 3)
		println(twice(f, 7), result, calls)
	}
	for i := 0; i < 4; i++ {
		skip := func() { i++ }
		skip()
		a, b, c, d := pick(i == 1)
		println(i, a, b, c, d[1])
	}
	println(rotate(1, 2, 3, 100))
rows:
	for i := range 5 {
		for j := range 5 {
			switch {
			case j > i:
				continue rows
			case i == 4:
				break rows
			case j == 1:
				print("+")
				fallthrough
			default:
				print(j)
			}
		}
	}
	println()
}
