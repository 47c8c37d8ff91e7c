package main

// Each function here skips a store to the element just beyond the end of a slice, where other data lie.

type pair struct{ x, y int32 }

type record[T any] struct {
	items [1]T
	after [16]int32
}

var (
	texts record[string]
	count int
)

//go:noinline
func fill(s []int32) {
	for i := range s {
		s[i] = int32(i)
	}
	count = len(s[s[len(s)-1]:]) // one, which the compiler cannot know
}

func show(s []int32) {
	for _, n := range s {
		print(n, " ")
	}
	println()
}

//go:noinline
func set[T any](s []T, x T, n int) {
	s[0] = x
	if n != 1 {
		s[1] = x
	}
}

//go:noinline
func setText(x string, n int) {
	s := texts.items[:n]
	if n != 1 {
		s[1] = x
	}
}

//go:noinline
func try[T any](x T) {
	var r record[T]
	fill(r.after[:])
	set(r.items[:], x, count)
	show(r.after[:])
}

func main() {
	try("abc")
	try(pair{-1, -2})
	fill(texts.after[:])
	setText("abc", count)
	show(texts.after[:])
}
