// Tutorial takes one kernel from a plain Go loop to double-buffered SIMD. docs/tutorial.md walks through it.
//
// The Cell has a PowerPC core, the PPE, and several vector cores, the SPEs. An SPE's processor, the SPU, computes only
// on the SPE's own small memory, the local store. DMA commands move data between that and main memory.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/listing"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/cli"
)

// blocks is the size of the input that report uses, in blocks of blockFloats. Two or six SPEs share it evenly.
const blocks = 96

// A step is one version of the kernel.
type step struct {
	name    string                    // for report's table
	routine *asm.Routine              // the SPU code that processes one block
	control func(job, *cellmodel.SPE) // the Go code on each SPE, which moves blocks and calls routine
	spes    int                       // how many SPEs share the blocks
}

// steps are in the tutorial's order. The first two routines are compiled from Go, and the others are built instruction
// by instruction with package asm.
var steps = []step{
	{name: "plain Go", routine: plain, control: job.singleBuffered, spes: 1},
	{name: "intrinsics", routine: vector, control: job.singleBuffered, spes: 1},
	{name: "built, scalar", routine: scalar, control: job.singleBuffered, spes: 1},
	{name: "built, SIMD", routine: simd, control: job.singleBuffered, spes: 1},
	{name: "built, pipelined", routine: pipelined, control: job.singleBuffered, spes: 1},
	{name: "double-buffered", routine: pipelined, control: job.doubleBuffered, spes: 1},
	{name: "two SPEs", routine: pipelined, control: job.doubleBuffered, spes: 2},
	{name: "six SPEs", routine: pipelined, control: job.doubleBuffered, spes: 6},
}

// simulate runs the step s on a model of m, and sets y to exp(x). The region that it returns has the SPEs' cycles.
func simulate(m machine.Machine, s step, x, y []float32) (region cellmodel.Region, err error) {
	chip := cellmodel.New(m, cellmodel.Options{})
	j := newJob(chip, s.routine, len(x))
	cellmodel.Put(chip, j.x, x)
	err = chip.Run(context.Background(), func(ppe *cellmodel.PPE) {
		region = ppe.Offload(s.spes, func(spe *cellmodel.SPE) { s.control(j, spe) })
	})
	cellmodel.Get(chip, j.y, y)
	return region, err
}

// bottleneck names what limits the speed of the routine's last loop.
func bottleneck(r *asm.Routine) string {
	routines := listing.Analyse(object.FromRoutine(r), isa.CellBE)
	loops := routines[0].Loops
	// A built routine has one loop. A compiled one lists a plain version first, and the pipelined version last.
	return loops[len(loops)-1].Bottleneck
}

// report runs each step on a PS3, and writes a table of their times and bottlenecks.
func report(w io.Writer) error {
	ps3, err := machine.Preset("ps3")
	if err != nil {
		return err
	}
	x := make([]float32, blocks*blockFloats)
	y := make([]float32, len(x))
	for i := range x {
		x[i] = float32(i) / float32(len(x))
	}
	fmt.Fprintln(w, "step             cycles/float  DMA wait   GB/s  the loop's bottleneck")
	for _, s := range steps {
		region, err := simulate(ps3, s, x, y)
		if err != nil {
			return err
		}
		if err := verify(x, y); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		total := region.Total()
		perFloat := float64(region.Cycles()) / float64(len(x))
		dmaWaitPercent := 100 * total.Cycles.Share(trace.DMAWait)
		gbPerSecond := float64(total.MemoryBytes) / ps3.Seconds(region.Cycles()) / 1e9
		fmt.Fprintf(w, "%-16s %12.2f %8.0f%% %6.1f  %s\n",
			s.name, perFloat, dmaWaitPercent, gbPerSecond, bottleneck(s.routine))
	}
	return nil
}

func main() {
	if len(os.Args) > 1 {
		cli.Main(exp) // runs the arguments as a cellbench command on this kernel, and exits
	}
	if err := report(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
