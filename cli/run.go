package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

type runCmd struct {
	Name  string   `arg:"" help:"An experiment, such as gemm/case=ab/variant=tuned. A key left out takes the paper's value."`
	In    []string `sep:"none" placeholder:"FILE" help:"Your own inputs, in the order that \"list KERNEL\" gives."`
	Out   string   `placeholder:"FILE" help:"Write the verified output."`
	Fast  bool     `xor:"mode" help:"Find the time without computing the output."`
	Exact bool     `xor:"mode" help:"Execute every instruction and verify the output (the default)."`
	profileFlag
	traceFlag
	formatFlag
	machineFlags
	extraFlags
}

func (*runCmd) Help() string {
	return `Examples:

  cellbench run gemm/case=atx/variant=simd/spes=4
  cellbench run gemm/case=ab/variant=tuned --in a.npy --in b.npy --out c.npy
  cellbench run gemm --fast --set spu.dp_stall=0`
}

// severalValues matches the lists and ranges of a sweep's name.
var severalValues = regexp.MustCompile(`=all\b|,|\.\.`)

func (c *runCmd) Run(e *env) error {
	experiment, err := c.experiment(e.suite, c.Name)
	if err != nil && severalValues.MatchString(c.Name) {
		return fmt.Errorf("%w; to run several values, use sweep", err)
	}
	if err != nil {
		return err
	}
	inputs := append(slices.Clone(c.In), c.MachineFile)
	outputs := append(c.outputs(experiment.Kernel), c.Profile, c.Trace, c.Out)
	if err := checkOutputs(outputs, inputs); err != nil {
		return err
	}
	if experiment.OnHost() && (c.Trace != "" || c.Profile != "") {
		return errors.New("only a modelled run has a timeline or a profile; " +
			"leave out --trace and --profile, or machine=host")
	}
	options := kernels.Options{In: c.In, Out: c.Out, Extras: c.given()}
	options.Timeline, err = c.newTimeline(inputs...)
	if err != nil {
		return err
	}
	options.Profile = c.newProfile()
	bar := newProgress(e, "running")
	total := int64(-1) // instructions, once they are estimated
	options.Progress = func(done int64) { bar.set(done, total) }
	if c.Fast {
		options.Mode = cellmodel.Fast
	} else if !experiment.OnHost() {
		options.Prepared = func(sized kernels.Experiment) { total = forewarn(e, sized) }
	}
	result, err := kernels.Run(e.ctx, experiment, options)
	bar.clear()
	if err != nil {
		return err
	}
	if err := c.saveTimeline(e, options.Timeline); err != nil {
		return err
	}
	if err := c.saveProfile(options.Profile); err != nil {
		return err
	}
	if c.Format == "table" {
		fmt.Fprintf(e.stdout, "%s\n\n", c.heading(result.Experiment))
		return writeResult(e.stdout, result)
	}
	w := newResultWriter(e, c.Format, []kernels.Experiment{result.Experiment}, []*kernels.Result{result})
	return errors.Join(w.header(), w.write(result), w.flush())
}

// heading is the experiment's name, with the flags that also decide its result.
func (c *runCmd) heading(experiment kernels.Experiment) string {
	heading := experiment.String()
	for _, path := range c.In {
		heading += fmt.Sprintf(" --in %q", path)
	}
	given := c.given()
	for _, extra := range experiment.Kernel.Extras {
		if value := given[extra.Name]; value != "" && !extra.Writes {
			heading += fmt.Sprintf(" --%s %q", extra.Name, value)
		}
	}
	return heading
}

// forewarn says so if an exact run will be long, and returns roughly how many
// instructions it has, or -1.
func forewarn(e *env, experiment kernels.Experiment) int64 {
	const patience, long = 2 * time.Second, 3 * time.Second
	ctx, cancel := context.WithTimeout(e.ctx, patience)
	defer cancel()
	instructions, took, err := bench.Estimate(ctx, experiment)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		fmt.Fprintln(e.stderr, "This exact run will be long; --fast finds the same time sooner, without the output.")
	case err == nil && took > long:
		fmt.Fprintf(e.stderr, "This exact run will take roughly %v; "+
			"--fast finds the same time at once, without the output.\n",
			took.Round(time.Second))
	}
	return instructions
}
