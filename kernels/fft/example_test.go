package fft_test

import (
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels/fft"
)

func Example() {
	signal := []complex64{1, 2, 3, 4}
	plan, err := fft.NewPlan(len(signal), 0)
	if err != nil {
		log.Fatal(err)
	}
	spectrum := make([]complex64, plan.Len())
	if err := plan.Forward(spectrum, signal); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", spectrum[1])

	if err := plan.Inverse(signal, spectrum); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", real(signal[3]))
	// Output:
	// (-2+2i)
	// 4
}

func ExampleFactors() {
	fmt.Println(fft.Factors(60))
	fmt.Println(fft.Factors(1001))
	// Output:
	// [2 2 3 5] <nil>
	// [] fft: size 1001 has a prime factor other than 2, 3 and 5: the nearest sizes that work are 1000 and 1024
}
