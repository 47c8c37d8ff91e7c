package cellss_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// Sixteen vectors are summed by a tree of additions, written as a plain loop.
func Example() {
	const vectors, floats, bytes = 16, 1024, 4096
	add := cellss.NewTask(asm.Build("add", func(b *asm.Builder) {
		x, y := b.Arg(), b.Arg()
		b.Pipeline(bytes/16, func() {
			b.Stqd(b.Fa(b.Lqd(0, x), b.Lqd(0, y)), 0, y)
			b.To(x).Ai(x, 16)
			b.To(y).Ai(y, 16)
		})
	}), cellss.In(bytes), cellss.InOut(bytes))

	ps3, err := machine.Preset("ps3")
	if err != nil {
		log.Fatal(err)
	}
	chip := cellmodel.New(ps3, cellmodel.Options{})
	data := chip.Alloc(vectors * bytes)
	values := make([]float32, vectors*floats)
	for i := range values {
		values[i] = float32(i / floats)
	}
	cellmodel.Put(chip, data, values)

	err = chip.Run(context.Background(), func(ppe *cellmodel.PPE) {
		rt := cellss.Start(ppe, cellss.Options{SPEs: 4}, add)
		for step := 1; step < vectors; step *= 2 {
			for i := 0; i < vectors; i += 2 * step {
				rt.Call(add, data.Add((i+step)*bytes), data.Add(i*bytes))
			}
		}
		rt.WaitOn(data, bytes)
		cellmodel.Get(chip, data, values[:floats])
		fmt.Println("the sum is", values[0], "after", rt.Finish().Tasks, "tasks")
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: the sum is 120 after 15 tasks
}
