// Tutorial takes one kernel from a plain Go loop to double-buffered SIMD.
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

const blocks = 96

// A step is one version of the kernel.
type step struct {
	name    string
	routine *asm.Routine
	control func(job, *cellmodel.SPE)
	spes    int
}

var steps = []step{
	{"plain Go", plain, job.singleBuffered, 1},
	{"intrinsics", vector, job.singleBuffered, 1},
	{"built, scalar", scalar, job.singleBuffered, 1},
	{"built, SIMD", simd, job.singleBuffered, 1},
	{"built, pipelined", pipelined, job.singleBuffered, 1},
	{"double-buffered", pipelined, job.doubleBuffered, 1},
	{"two SPEs", pipelined, job.doubleBuffered, 2},
	{"six SPEs", pipelined, job.doubleBuffered, 6},
}

func simulate(m machine.Machine, s step, x, y []float32) (region cellmodel.Region, err error) {
	chip := cellmodel.New(m, cellmodel.Options{})
	j := job{s.routine, chip.Alloc(4 * len(x)), chip.Alloc(4 * len(y)), len(x) / blockFloats}
	cellmodel.Put(chip, j.x, x)
	err = chip.Run(context.Background(), func(ppe *cellmodel.PPE) {
		region = ppe.Offload(s.spes, func(spe *cellmodel.SPE) { s.control(j, spe) })
	})
	cellmodel.Get(chip, j.y, y)
	return region, err
}

func bottleneck(r *asm.Routine) string {
	loops := listing.Analyse(object.FromRoutine(r), isa.CellBE)[0].Loops
	return loops[len(loops)-1].Bottleneck // the compiler puts a pipelined loop after its plain twin
}

func report(w io.Writer) error {
	ps3, err := machine.Preset("ps3")
	if err != nil {
		return err
	}
	x, y := make([]float32, blocks*blockFloats), make([]float32, blocks*blockFloats)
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
		dmaWait := 100 * total.Cycles.Share(trace.DMAWait)
		gbs := float64(total.MemoryBytes) / ps3.Seconds(region.Cycles()) / 1e9
		fmt.Fprintf(w, "%-16s %12.2f %8.0f%% %6.1f  %s\n", s.name, perFloat, dmaWait, gbs, bottleneck(s.routine))
	}
	return nil
}

func main() {
	if len(os.Args) > 1 {
		cli.Main(exp) // which exits
	}
	if err := report(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
