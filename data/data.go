// Package data holds the reference numbers that the model is compared with: the results in the papers, and
// measurements of real machines.
//
// Only the reports, the command line and tests import it, so the model cannot depend on these numbers.
package data

import "strings"

// A Role says what a number is evidence for.
type Role string

const (
	// Predict rows are true predictions: nothing in the model or the kernels was chosen or changed to match them.
	Predict Role = "predict"
	// Fit rows were known when a cost, a mechanism or a detail of a kernel's code was chosen, so they are not
	// independent evidence.
	Fit Role = "fit"
	// Bound rows give only a lower limit, which the model either meets or does not.
	Bound Role = "bound"
	// Original rows come from running the paper's own code on this model. They test our reconstruction of that code,
	// and not the model.
	Original Role = "original"
	// Spec rows are peak rates, which a saturating loop must reach.
	Spec Role = "spec"
	// Suspect rows contradict their own paper or the hardware.
	Suspect Role = "suspect"
	// Context rows describe another processor, or something that is not modelled.
	Context Role = "context"
)

// Roles lists every Role.
var Roles = []Role{Predict, Fit, Bound, Original, Spec, Suspect, Context}

// Scored reports whether rows with this role count towards the model's error.
func (r Role) Scored() bool { return r == Predict || r == Fit || r == Spec }

// A Row is one number from outside the project.
type Row struct {
	// Experiment names the experiment. A key that has its default value may be left out, so the name need not be the
	// canonical one. In a Context row, it need not be an experiment that can be run.
	Experiment string
	Metric     string  // what was measured, such as "seconds"
	Value      float64 // always positive
	Role       Role
	Source     string // where the number comes from
	Note       string // a remark for the reader; it may be empty
}

// Kernel returns the name of the row's kernel, which is the first part of the experiment's name.
func (r Row) Kernel() string {
	kernel, _, _ := strings.Cut(r.Experiment, "/")
	return kernel
}
