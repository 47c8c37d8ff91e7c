package asmtext_test

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
)

func ExampleAssemble() {
	image, _ := asmtext.Assemble("count.s", "1: ai $3,$3,-1\n brnz $3,1b")
	fmt.Printf("%x\n", image.Bytes[:8])
	_, err := asmtext.Assemble("count.s", "ai $3,$3,1000")
	fmt.Println(err)
	// Output:
	// 1cffc183217fff83
	// count.s:1: ai: 1000 is outside -512 to 511
}
