package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// runCmd runs one experiment.
type runCmd struct {
	Name  string   `arg:"" help:"An experiment, such as gemm/variant=tuned. A key left out takes the paper's value."`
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

// rangeOfValues matches "all" or a range, which only a sweep's name may have. It leaves out a list with commas, for
// which [machineFlags.experiment] already suggests a sweep.
var rangeOfValues = regexp.MustCompile(`=all\b|\.\.`)

func (c *runCmd) Run(e *env) error {
	experiment, err := c.experiment(e.suite, c.Name)
	if err != nil && rangeOfValues.MatchString(c.Name) {
		return fmt.Errorf("%w; to run several values, use sweep", err)
	}
	if err != nil {
		return err
	}
	if err := c.checkOutputFlags(experiment); err != nil {
		return err
	}
	options := kernels.Options{In: c.In, Out: c.Out, Extras: c.given()}
	options.Timeline = c.newTimeline()
	options.Profile = c.newProfile()
	if c.Fast {
		options.Mode = cellmodel.Fast
	}
	result, err := runWithProgress(e, experiment, options)
	if err != nil {
		return err
	}
	if err := c.saveTimeline(e, options.Timeline); err != nil {
		return err
	}
	if err := c.saveProfile(options.Profile); err != nil {
		return err
	}
	return c.write(e, result)
}

// checkOutputFlags returns an error if the flags ask for a file that a run of experiment cannot or must not write.
func (c *runCmd) checkOutputFlags(experiment kernels.Experiment) error {
	timelineFiles, err := c.timelineFiles()
	if err != nil {
		return err
	}
	inputs := append(slices.Clone(c.In), c.MachineFile)
	outputs := slices.Concat(c.outputs(experiment.Kernel), timelineFiles, []string{c.Profile, c.Out})
	if err := checkOutputs(outputs, inputs); err != nil {
		return err
	}
	needsModel := c.Trace != "" || c.Profile != ""
	if needsModel && experiment.OnHost() {
		return errors.New("only a modelled run has a timeline or a profile; " +
			"leave out --trace and --profile, or machine=host")
	}
	return nil
}

// write prints result in the chosen format.
func (c *runCmd) write(e *env, result *kernels.Result) error {
	if c.Format == "table" {
		fmt.Fprintf(e.stdout, "%s\n\n", c.heading(result.Experiment))
		return writeResult(e.stdout, result)
	}
	w := newResultWriter(e, c.Format, []kernels.Experiment{result.Experiment}, []*kernels.Result{result})
	if err := w.header(); err != nil {
		return err
	}
	return w.write(result)
}

// heading returns the experiment's name, followed by --in and by those of the kernel's own flags that are inputs.
func (c *runCmd) heading(experiment kernels.Experiment) string {
	heading := experiment.String()
	for _, path := range c.In {
		heading += fmt.Sprintf(" --in %q", path)
	}
	given := c.given()
	for _, extra := range experiment.Kernel.Extras {
		value := given[extra.Name]
		if value != "" && !extra.Writes {
			heading += fmt.Sprintf(" --%s %q", extra.Name, value)
		}
	}
	return heading
}
