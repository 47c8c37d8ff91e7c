// Package kernels is what all kernels share: an experiment's name, the
// interface that a kernel implements, and the result of a run.
//
// A [Kernel] describes its keys. [Kernel.Parse] turns a name such as
// "gemm/case=atb/spes=4" into an [Experiment], and [Run] carries that out, on
// the modelled Cell or on the host.
package kernels

import "github.com/cellbench/cellbench/cellmodel"

// A Kernel is one workload, in all its cases and variants.
type Kernel struct {
	Name    string
	Summary string

	// Cases and Variants list the values of those keys. A name that leaves
	// one out gets the first case, and the DefaultVariant.
	Cases, Variants []string
	// DefaultVariant is the paper's best. If empty, it is "unrolled" or else the last.
	DefaultVariant string
	// HostVariants are those of machine=host, the default last. A kernel that
	// has any must prepare a [NativeProblem].
	HostVariants []string
	// Machine and SPEs are what the paper ran on: if left out, all the SPEs of a ps3.
	Machine string
	SPEs    int
	// Keys are the kernel's own, besides case, variant, spes, machine and memory.
	Keys []Key

	// Inputs says what each --in file holds, in order; users give all or none.
	// InputsByCase has them for a case that differs.
	Inputs       []string
	InputsByCase map[string][]string
	// Output says what --out receives. A kernel that has one must prepare a
	// [SavedProblem].
	Output string
	// Extras are the kernel's own options of the command "run".
	Extras []Extra

	// Prepare checks a request and makes its problem, with no data yet.
	// Sizes that come from files are recorded with [Experiment.Set].
	Prepare func(*Request) (Problem, error)
}

// Heading is the kernel's name, with its summary if it has one.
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
	// Writes says that the value names a file that the kernel writes, which is
	// then kept from overwriting an input. Otherwise the value is an input to the result.
	Writes bool
	// NeedsNoData says that fast mode can write that file too.
	NeedsNoData bool
}

// A Request is an experiment with the user's files.
type Request struct {
	Experiment
	In     []string          // the input files: none, or all that the kernel lists
	Out    string            // the output file, or ""; Prepare must refuse a name that Save could not write
	Extras map[string]string // the kernel's own options that were given, by name
	// Data is false in fast mode, where a problem is not loaded, verified or saved.
	Data bool
}

// A Problem is an experiment that has been checked. [Run] calls its methods and
// those of its [Offload] in this order, and in fast mode only the starred ones,
// so neither has to know the mode:
//
//	Load, Plan*, Put, Run*, Get, Verify
type Problem interface {
	// Work is the amount that rates are counted from.
	Work() Work
	// Load reads the inputs, or makes them up, and makes room for the outputs.
	Load() error
	// Plan allocates main memory on a new chip, and touches no data. It may be
	// called again for another chip.
	Plan(chip *cellmodel.Chip) (Offload, error)
	// Verify compares the outputs with an answer that was found another way.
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
	// Native does any planning, and returns the computation.
	Native() (Native, error)
}

// Native is a computation on the host, which may be timed many times.
type Native struct {
	Run func()
	// Reset, if set, is called before each Run, outside the time.
	Reset func()
}

// A SavedProblem can write its output.
type SavedProblem interface {
	Problem
	Save(path string) error
}

// An ExtraSaver writes further files, which its request's Extras name.
type ExtraSaver interface {
	// SaveExtras is called once the output is verified. In fast mode it is called
	// only if the request has an extra that NeedsNoData.
	SaveExtras() error
}

// An Answerer is a problem whose output is a few numbers, such as a price.
type Answerer interface {
	// Answers is called once the output is verified, on a Cell or on the host.
	// They follow the result's other metrics.
	Answers() []Metric
}

// An Outcome is what a simulation found.
type Outcome struct {
	// Region is what the paper timed.
	Region cellmodel.Region
	// Metrics are the kernel's own, besides the time and the rate.
	Metrics []Metric
}
