// Package kernels is what all kernels share: an experiment's name, the interface that a kernel implements, and the
// result of a run.
//
// A [Kernel] is a workload, such as a matrix product. Its settings are called keys, and an [Experiment] is a kernel
// with a value for each key. [Kernel.Parse] turns a name such as "gemm/case=atb/spes=4" into an experiment, and
// [Run] runs the experiment on the modelled Cell or natively on the host, which is the computer that runs this
// program.
//
// A Cell has one control core, the PPE, which hands work to several vector cores, the SPEs. The model has two modes.
// Exact mode executes everything and verifies the output. Fast mode has no data, and computes only the time.
// docs/glossary.md defines the other terms, such as SPU, routine and region.
package kernels

import "github.com/cellbench/cellbench/cellmodel"

// A Kernel is one workload, in all its cases and variants.
type Kernel struct {
	Name    string
	Summary string

	// Cases and Variants list the values of the keys "case" (which problem to solve) and "variant" (which code
	// solves it). A name without a case gets Cases[0], and a name without a variant gets DefaultVariant.
	Cases, Variants []string
	// DefaultVariant is usually the paper's best variant. If it is empty, the default is "unrolled" if the kernel
	// has that variant, and otherwise the last of Variants.
	DefaultVariant string
	// HostVariants lists the variants that run with machine=host. The last is the default. If there are any,
	// Prepare must return a [NativeProblem].
	HostVariants []string
	// Machine and SPEs are the defaults of the keys "machine" and "spes": what the paper ran on. An empty Machine
	// means "ps3", and 0 SPEs means all that the machine has.
	Machine string
	SPEs    int
	// Keys lists the keys that this kernel adds to the common ones: case, variant, machine, and either spes and memory
	// (on a Cell) or threads (on the host).
	Keys []Key

	// Inputs describes each --in file, in order. A user gives either all the files or none. InputsByCase overrides
	// Inputs for the cases that it lists.
	Inputs       []string
	InputsByCase map[string][]string
	// Output describes the --out file, or is empty if the kernel writes none. If it is set, Prepare must return a
	// [SavedProblem].
	Output string
	// Extras are the options that this kernel adds to the command "cellbench run".
	Extras []Extra

	// Prepare checks a request and returns its problem. It leaves the data to [Problem.Load], unless it must read a
	// whole file to learn a size. If an input file determines a size, Prepare records the size with [Experiment.Set].
	Prepare func(*Request) (Problem, error)
}

// Heading returns "name: summary", or only the name if the kernel has no summary.
func (k *Kernel) Heading() string {
	if k.Summary == "" {
		return k.Name
	}
	return k.Name + ": " + k.Summary
}

// An Extra is an option that one kernel takes, such as warp's --matrix. Its
// value reaches the kernel in [Request.Extras].
type Extra struct {
	Name        string // without the dashes
	Placeholder string // stands for the value in the help, such as FILE
	Help        string
	// Writes is true if the value names a file that the kernel writes. [Prepare] then refuses a path that would
	// overwrite an input. If Writes is false, the value is an input that affects the result.
	Writes bool
	// NeedsNoData is true if the written file does not depend on the problem's data, so that fast mode can write it
	// too.
	NeedsNoData bool
}

// A Request is an experiment with the user's files.
type Request struct {
	Experiment
	In     []string          // the input files: none, or all that the kernel lists
	Out    string            // the output file, or ""; Prepare must refuse a name that Save could not write
	Extras map[string]string // the kernel's own options that were given, by name
	// Data is false in fast mode, where a problem is not loaded, verified or saved. It is always true on the host.
	Data bool
}

// A Problem is an experiment that has been checked. [Run] calls the methods of the problem and of its [Offload] in
// the order below. Fast mode calls only the starred methods, so neither type has to know the mode:
//
//	Load, Work*, Plan*, Put, Run*, Get, Verify
//
// On the host, [NativeProblem.Native] and the runs of its computation replace the steps from Plan to Get.
type Problem interface {
	// Work returns the amount of computation. The result's rate is this amount divided by the time.
	Work() Work
	// Load reads any input that Prepare has not read, or generates inputs if there are no files, and allocates the
	// outputs.
	Load() error
	// Plan allocates main memory on a new chip, and touches no data. It may be
	// called again for another chip.
	Plan(chip *cellmodel.Chip) (Offload, error)
	// Verify compares the outputs with an answer that was computed independently.
	Verify() error
}

// An Offload is a problem that has been laid out on one chip.
type Offload interface {
	// Put copies the problem's inputs to main memory.
	Put(chip *cellmodel.Chip)
	// Run is the PPE's thread, which starts the SPEs' control code.
	Run(ppe *cellmodel.PPE) Outcome
	// Get copies the outputs back to the problem.
	Get(chip *cellmodel.Chip)
}

// A NativeProblem can also run on the host.
type NativeProblem interface {
	Problem
	// Native does any setup that should not be timed, and returns the computation to time.
	Native() (Native, error)
}

// Native is a computation on the host, which may be timed many times.
type Native struct {
	Run func()
	// Reset, if set, is called before each Run, and is not timed.
	Reset func()
}

// A SavedProblem can write its output.
type SavedProblem interface {
	Problem
	Save(path string) error
}

// An ExtraSaver writes further files, which its request's Extras name.
type ExtraSaver interface {
	// SaveExtras is called after the output has been verified. In fast mode it is called only if the request has an
	// extra whose NeedsNoData is true.
	SaveExtras() error
}

// An Answerer is a problem whose output is a few numbers, such as a price.
type Answerer interface {
	// Answers returns those numbers, which [Run] appends to the result's metrics. It is called after the output has
	// been verified, on a Cell or on the host, and never in fast mode.
	Answers() []Metric
}

// An Outcome is what an offload's Run measured.
type Outcome struct {
	// Region covers the part of the run that the paper timed.
	Region cellmodel.Region
	// Metrics are any measurements that the kernel adds to the time and the rate.
	Metrics []Metric
}
