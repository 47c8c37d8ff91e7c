package kernels

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/files"
)

// Prepare is the first step of [Run]. It checks the options against the kernel and makes the problem. Except in
// fast mode on a Cell, it also loads the problem's data.
func Prepare(e Experiment, options Options) (*Request, Problem, error) {
	r := &Request{
		Experiment: e,
		In:         options.In,
		Out:        options.Out,
		Extras:     options.Extras,
		Data:       e.OnHost() || options.Mode == cellmodel.Exact,
	}
	if err := r.checkExtras(); err != nil {
		return nil, nil, err
	}
	if err := r.checkInputs(); err != nil {
		return nil, nil, err
	}
	if err := r.checkOutput(); err != nil {
		return nil, nil, err
	}
	if err := r.checkExtraFiles(); err != nil {
		return nil, nil, err
	}
	problem, err := e.Kernel.Prepare(r)
	if err != nil {
		return nil, nil, err
	}
	if err := r.checkMethods(problem); err != nil {
		return nil, nil, err
	}
	if r.Data {
		if err := problem.Load(); err != nil {
			return nil, nil, err
		}
	}
	return r, problem, nil
}

// checkExtras returns an error if the request has an option that its kernel does not declare.
func (r *Request) checkExtras() error {
	for _, name := range slices.Sorted(maps.Keys(r.Extras)) {
		declared := slices.ContainsFunc(r.Kernel.Extras, func(extra Extra) bool { return extra.Name == name })
		if !declared {
			return fmt.Errorf("%s does not take --%s", r.Kernel.Name, name)
		}
	}
	return nil
}

// checkInputs returns an error if the request has --in files, but not as many as the kernel reads.
func (r *Request) checkInputs() error {
	k := r.Kernel
	inputs, ok := k.InputsByCase[r.Case()]
	if !ok {
		inputs = k.Inputs
	}
	switch {
	case len(r.In) == 0:
		return nil
	case inputs == nil:
		return fmt.Errorf("%s reads no files; leave out --in", k.Name)
	case len(r.In) != len(inputs):
		return fmt.Errorf("%s takes %d --in, not %d: %s",
			k.Name, len(inputs), len(r.In), strings.Join(inputs, ", then "))
	}
	return nil
}

// checkOutput returns an error if the --out file does not suit the kernel or the mode, or would overwrite an input.
func (r *Request) checkOutput() error {
	switch {
	case r.Out == "":
		return nil
	case r.Kernel.Output == "":
		return fmt.Errorf("%s writes no file; leave out --out", r.Kernel.Name)
	case !r.Data:
		return errors.New("fast mode computes no output; leave out --fast or --out")
	}
	return files.Distinct(r.Out, r.In...)
}

// checkExtraFiles returns an error if a file that one of the kernel's own options writes is the --out file or an input.
func (r *Request) checkExtraFiles() error {
	for _, extra := range r.Kernel.Extras {
		path := r.Extras[extra.Name]
		if !extra.Writes || path == "" {
			continue
		}
		if r.Out != "" && files.SameOutput(path, r.Out) {
			return fmt.Errorf("--out and --%s are both %s; change one", extra.Name, path)
		}
		if err := files.Distinct(path, r.In...); err != nil {
			return err
		}
	}
	return nil
}

// checkMethods returns an error if the request needs a method that problem lacks: Native for a run on the host, or
// Save for an output file.
func (r *Request) checkMethods(problem Problem) error {
	_, native := problem.(NativeProblem)
	_, saved := problem.(SavedProblem)
	switch {
	case r.OnHost() && !native:
		return fmt.Errorf("%s has HostVariants, but its problem has no method Native", r.Kernel.Name)
	case r.Out != "" && !saved:
		return fmt.Errorf("%s has an Output, but its problem has no method Save", r.Kernel.Name)
	}
	return nil
}
