package rc5_test

import (
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels/rc5"
)

func Example() {
	schedule, err := rc5.Expand(make([]byte, 16), 12)
	if err != nil {
		log.Fatal(err)
	}
	block := make([]byte, rc5.BlockSize)
	rc5.Encrypt(schedule, block)
	fmt.Printf("%x\n", block)
	// Output: 21a5dbee154b8f6d
}
