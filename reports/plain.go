package reports

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// BuildPlain builds a report on any suite of kernels, such as a user's. The report shows only the kernels' runs: it
// has no published numbers and none of the studies' text. program is the name of the executable, for the commands
// that are printed beside the tables.
func BuildPlain(ctx context.Context, program string, suite bench.Suite, options Options) (*Report, error) {
	chosen, err := chooseEntries(suite, options.Studies)
	if err != nil {
		return nil, err
	}
	runner := bench.NewRunner(ctx, options.mode())
	runner.Progress = options.Progress

	preface := &section{source: &source{id: "plain-preface"}}
	err = preface.build(func(s *section) { s.Write(options.mode()) })
	if err != nil {
		return nil, err
	}
	report := &Report{title: "Modelled times of " + list(chosen.Names()), preface: preface.onlyParagraph()}
	for _, entry := range chosen {
		k := entry.Kernel
		s := &section{source: &source{id: k.Name, runner: runner}, title: k.Heading(), program: program}
		err := s.build(func(s *section) {
			s.writeTemplate(proseFiles, "plain.tmpl", findPlain(s.source, entry))
			s.draw()
		})
		if err != nil {
			return nil, err
		}
		report.sections = append(report.sections, s)
	}
	return report, nil
}

// chooseEntries returns the suite's entries for the named kernels, in the suite's order. If names is empty, it
// returns the whole suite.
func chooseEntries(suite bench.Suite, names []string) (bench.Suite, error) {
	if len(names) == 0 {
		return suite, nil
	}
	var wanted []string
	for _, name := range names {
		entry, err := suite.Find(name)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, entry.Kernel.Name)
	}
	unwanted := func(entry bench.Entry) bool { return !slices.Contains(wanted, entry.Kernel.Name) }
	return slices.DeleteFunc(slices.Clone(suite), unwanted), nil
}

// plainFindings holds the values that prose/plain.tmpl shows. They can be computed for any kernel.
type plainFindings struct {
	runsFindings
	// Scaling plots the rates of the experiments that the sweep pattern ScalingPattern expands to.
	Scaling        plots.Figure
	ScalingPattern string
	// Failures counts the pattern's experiments that failed, and FirstFailure is the error of the first. A kernel may
	// reject some numbers of SPEs. In exact mode, a wrong output is a failure too.
	Failures     int
	FirstFailure error
}

// findPlain runs a kernel in each case and variant, and then on each number of SPEs that its default machine has.
func findPlain(s *source, entry bench.Entry) plainFindings {
	k := entry.Kernel
	// Use a bare entry, which runs every case and variant. The given entry's list of benchmarks might omit a variant.
	results := s.standard(bench.Entry{Kernel: k})
	f := plainFindings{runsFindings: findRuns(k.Name, results)}
	defaultMachine := results[0].Experiment.Machine
	f.findScaling(s, entry, defaultMachine.SPEs())
	return f
}

// findScaling runs each variant on every number of SPEs from 1 to mostSPEs, and plots the rates. A run that fails is
// counted and left out, unless it was interrupted, which ends the report.
func (f *plainFindings) findScaling(s *source, entry bench.Entry, mostSPEs int) {
	k := entry.Kernel
	pattern := kernels.Name{Kernel: k.Name}
	if len(k.Variants) > 0 {
		pattern = pattern.With(kernels.Part{Key: "variant", Value: "all"})
	}
	pattern = pattern.With(kernels.Part{Key: "spes", Value: fmt.Sprint("1..", mostSPEs)})
	const noMachineFile = ""
	experiments, err := bench.Suite{entry}.Expand(pattern, noMachineFile)
	s.Check(err)
	var scaling []*kernels.Result
	for r, err := range s.runner.All(experiments) {
		interrupted := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
		if interrupted {
			s.Check(err)
		}
		if err != nil {
			if f.Failures == 0 {
				f.FirstFailure = err
			}
			f.Failures++
			continue
		}
		scaling = append(scaling, r)
	}
	f.Scaling = SweepFigure(scaling)
	f.ScalingPattern = pattern.String()
}
