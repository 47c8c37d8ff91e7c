package main

var (
	heap [1000]int32
	size int
)

func push(x int32) {
	i := size
	size++
	for i > 0 && heap[(i-1)/2] > x {
		heap[i] = heap[(i-1)/2]
		i = (i - 1) / 2
	}
	heap[i] = x
}

func pop() int32 {
	size--
	top, x, i := heap[0], heap[size], 0
	for 2*i+1 < size {
		child := 2*i + 1
		if child+1 < size && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= x {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = x
	return top
}

func main() {
	s, h := uint32(3), uint32(0)
	for range heap {
		s = s*69069 + 1
		push(int32(s >> 12))
	}
	for size > 0 {
		h = h*3 + uint32(pop())
	}
	println(h)
}
