package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/bic/biccell"
)

// bicEngineFlags choose how evaluate, train, project and demo compute. "The thesis" is the study that ported the
// recogniser to the Cell.
type bicEngineFlags struct {
	Machine string `placeholder:"NAME" help:"Time the matrix products on this modelled machine, such as ps3."`
	Variant string `placeholder:"NAME" help:"SPU code: tuned (default), or reference, simd, unroll5 or unrolled."`
	SPEs    int    `name:"spes" placeholder:"N" help:"SPEs to use (default 6)."`
	Thesis  bool   `help:"On the host, project every pair of images as the thesis does: the same results, far slower."`
	machineFlags
}

// followStages returns a context that makes each long stage of the recogniser draw a progress bar. A stage clears its
// bar when it completes; call clearBar to clear the bar that a failed stage leaves behind.
func followStages(e *env) (ctx context.Context, clearBar func()) {
	var bar *progress
	clearBar = func() {
		if bar != nil {
			bar.clear()
			bar = nil
		}
	}
	show := func(stage string, done, total int) {
		if bar == nil {
			bar = newProgress(e, stage)
		}
		bar.count(done, total)
		if done == total {
			clearBar()
		}
	}
	return bic.WithProgress(e.ctx, show), clearBar
}

// A bicProgram is a computation of the recogniser, such as training. The engine decides where its matrix products run.
type bicProgram func(context.Context, bic.Engine) error

// compute calls program with the engine that the flags choose: the host, which is this computer, or a modelled Cell.
// On the host, program gets ctx, which comes from followStages. On a Cell it gets e.ctx, and the modelled time is
// written to out.
func (f bicEngineFlags) compute(ctx context.Context, e *env, out io.Writer, program bicProgram) error {
	hasCellFlags := f.Variant != "" || f.SPEs != 0 || f.changesMachine()
	hostByDefault := f.Machine == "" && !hasCellFlags
	onHost := hostByDefault || strings.EqualFold(f.Machine, kernels.Host)
	switch {
	case onHost && hasCellFlags:
		return errors.New("--variant, --spes and machine parameters are for a modelled Cell; " +
			"leave them out on the host")
	case onHost:
		return program(ctx, bic.Engine{Thesis: f.Thesis})
	case f.Thesis:
		return errors.New("--thesis is for the host; on a Cell, --variant unrolled makes the thesis's products")
	}
	return f.computeOnCell(e, out, program)
}

// computeOnCell runs the matrix products of program on a modelled Cell, and writes their modelled time to out.
func (f bicEngineFlags) computeOnCell(e *env, out io.Writer, program bicProgram) error {
	const tuned = "tuned" // the one variant that is not the thesis's code
	name := "bic/variant=" + cmp.Or(f.Variant, tuned)
	if f.Machine != "" {
		name += "/machine=" + f.Machine
	}
	if f.SPEs != 0 {
		name += fmt.Sprint("/spes=", f.SPEs)
	}
	experiment, err := f.experiment(bench.Catalogue, name)
	if err != nil {
		return err
	}
	if experiment.Variant() != tuned {
		e.messagef("The thesis's code takes minutes to execute on a hundred images; " +
			"--variant tuned is quicker, and cellbench run bic --fast gives just the time.\n")
	}
	bar := newProgress(e, "instructions")
	// The bar counts simulated instructions instead of stages, because that count changes more often.
	count := func(done int64) { bar.set(done, unknownTotal) }
	onCell := func(engine bic.Engine) error { return program(e.ctx, engine) }
	outcome, err := biccell.Run(e.ctx, experiment, count, onCell)
	bar.clear()
	if err != nil {
		return err
	}
	return writeModelledTime(out, experiment, outcome)
}

// writeModelledTime writes a line with the time of the recogniser on a Cell, and the parts of that time.
func writeModelledTime(out io.Writer, experiment kernels.Experiment, outcome kernels.Outcome) error {
	var parts []string
	for _, m := range outcome.Metrics { // each is a part of the time, such as "spe-seconds"
		label := strings.TrimSuffix(m.Name, "-seconds")
		parts = append(parts, label+" "+table.Seconds(m.Value))
	}
	machine := machineName(&experiment.Machine)
	seconds := experiment.Machine.Seconds(outcome.Region.Cycles())
	spes := table.Plural(experiment.SPEs(), "SPE", "SPEs")
	_, err := fmt.Fprintf(out, "Modelled time, %s on %s of the %s: %s (%s).\n",
		experiment.Variant(), spes, machine, table.Seconds(seconds), strings.Join(parts, ", "))
	return err
}
