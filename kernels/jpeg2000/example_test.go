package jpeg2000_test

import (
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels/jpeg2000"
)

func Example() {
	original := jpeg2000.Scene(200, 150, 3, 8, 1)
	file, err := jpeg2000.Encode(original, jpeg2000.Options{Rate: 0.1, Levels: jpeg2000.DefaultLevels, Boxed: true}, 0)
	if err != nil {
		log.Fatal(err)
	}
	decoded, err := jpeg2000.Decode(file, jpeg2000.MaxSamples, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(file) <= 200*150*3/10, jpeg2000.PSNR(original, decoded) > 40)
	// Output: true true
}
