package kernels_test

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

var nextNode = asm.Build("next node", func(b *asm.Builder) { b.Result(b.Lqd(0, b.Arg())) })

// A walk follows a linked list to its end, so its course depends on its data.
type walk struct {
	at   cellmodel.EA
	hops int
}

const walkNodes = 100

func (w *walk) Work() kernels.Work  { return kernels.Work{Amount: walkNodes, Unit: kernels.Op} }
func (w *walk) Load() error         { return nil }
func (w *walk) Verify() error       { return nil }
func (w *walk) Get(*cellmodel.Chip) {}

func (w *walk) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	w.at = chip.Alloc(16 * walkNodes)
	return w, nil
}

func (w *walk) Put(chip *cellmodel.Chip) {
	for node := range walkNodes {
		cellmodel.Put(chip, w.at.Add(16*node), []uint32{uint32((node + 37) % walkNodes)})
	}
}

func (w *walk) Run(ppe *cellmodel.PPE) kernels.Outcome {
	region := ppe.Offload(1, func(spe *cellmodel.SPE) {
		buffer := spe.Alloc(16)
		for node := 0; node != 0 || w.hops == 0; w.hops++ {
			spe.Get(buffer, w.at.Add(16*node), 16, 0)
			spe.Wait(0)
			node = int(spe.Call(nextNode, buffer))
		}
	})
	return kernels.Outcome{Region: region}
}

func TestAKernelThatNeedsItsDataRunsExactly(t *testing.T) {
	k := &kernels.Kernel{
		Name: "walk", Machine: "ps3", SPEs: 1,
		Prepare: func(*kernels.Request) (kernels.Problem, error) { return new(walk), nil },
	}
	exactLine, fastLine := new(trace.Timeline), new(trace.Timeline)
	exact := kerneltest.Run(t, k, "", kernels.Options{Options: cellmodel.Options{Timeline: exactLine}})
	for _, timeline := range []*trace.Timeline{nil, fastLine} {
		options := cellmodel.Options{Mode: cellmodel.Fast, Timeline: timeline}
		got := kerneltest.Run(t, k, "", kernels.Options{Options: options})
		if got.Mode != "exact" || got.Seconds != exact.Seconds || got.Region.Total().Commands != walkNodes {
			t.Errorf("%s mode takes %g s and %d commands", got.Mode, got.Seconds, got.Region.Total().Commands)
		}
	}
	if fastLine.Spans() != exactLine.Spans() {
		t.Errorf("its timeline has %d spans, and exact mode's %d", fastLine.Spans(), exactLine.Spans())
	}
	fastOnly := kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}, FastOnly: true}
	kerneltest.Refuses(t, k, "", fastOnly, "data_test.go:")
}
