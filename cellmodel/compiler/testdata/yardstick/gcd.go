package main

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func main() {
	total := 0
	for i := 1; i < 400; i++ {
		total += gcd(i*7919, 1000000-i*13)
		for n := i * 104729; n > 0; n /= 10 {
			total += n % 10
		}
	}
	println(total)
}
