package main

var composite [20000]bool

func main() {
	count := 0
	for i := 2; i < len(composite); i++ {
		if !composite[i] {
			count++
			for j := 2 * i; j < len(composite); j += i {
				composite[j] = true
			}
		}
	}
	println(count)
}
