// Package reports sets the model beside the papers, and writes the report.
//
// [Select] picks published figures and [Compare] runs their experiments. [Build]
// writes every study's section, and [Report.Save] renders them as RESULTS.md,
// its figures, and a self-contained index.html.
//
// A study is one file of this package, and one line in the list of studies.
package reports

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/plots"
)

// Options say what to build. The zero value is the whole report in fast mode.
type Options struct {
	// Studies, if any, are the only ones to write. The sections that span all
	// studies then cover just these.
	Studies []string
	Exact   bool
	// Progress is as in [bench.Runner].
	Progress func(done, asked int)
}

// A Report is finished sections, ready to be rendered.
type Report struct {
	mode     cellmodel.Mode
	sections []*section
}

// allStudies is the list of studies, and one more for each kernel that it leaves out.
func allStudies() []study {
	all := slices.Clone(studies)
	for _, entry := range bench.Catalogue {
		k := entry.Kernel
		if !slices.ContainsFunc(all, func(st study) bool { return slices.Contains(st.kernels, k.Name) }) {
			all = append(all, study{k.Name, k.Name + ": " + k.Summary, []string{k.Name}, defaultSection(entry)})
		}
	}
	return all
}

// chooseStudies finds studies by their own names or their kernels'.
func chooseStudies(names []string) ([]study, error) {
	all := allStudies()
	var known []string
	for _, st := range all {
		known = append(known, st.id)
	}
	for _, name := range names {
		if !slices.Contains(known, name) && !slices.Contains(bench.Names(), name) {
			return nil, fmt.Errorf("there is no study %q; %s", name, suggest.OneOf(name, known))
		}
	}
	return slices.DeleteFunc(all, func(st study) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return name == st.id || slices.Contains(st.kernels, name) })
	}), nil
}

// Build runs the studies on all cores.
func Build(ctx context.Context, options Options) (*Report, error) {
	chosen, err := chooseStudies(options.Studies)
	if err != nil {
		return nil, err
	}
	report := &Report{mode: cellmodel.Fast}
	if options.Exact {
		report.mode = cellmodel.Exact
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	runner := bench.NewRunner(ctx, report.mode)
	runner.Progress = options.Progress

	var group errgroup.Group
	start := func(id, title string, fill func(*section)) *section {
		s := &section{id: id, title: title, runner: runner}
		group.Go(func() error {
			err := s.write(func(s *section) {
				fill(s)
				s.draw()
			})
			if err != nil {
				cancel(err)
			}
			return err
		})
		return s
	}
	var written []*section
	for _, st := range chosen {
		written = append(written, start(st.id, st.title, st.write))
	}
	roofline := start("roofline", "Every kernel against the machine's limits", func(s *section) { writeRoofline(s, chosen) })
	whatIf := start("what-if", "What if", func(s *section) { writeWhatIfs(s, chosen) })
	if group.Wait() != nil {
		return nil, context.Cause(ctx)
	}
	scorecard := start("scorecard", "Scorecard", func(s *section) { writeScorecard(s, chosen, written) })
	claims := start("claims", "The papers' claims", func(s *section) { writeClaims(s, written) })
	omitted := start("not-reproduced", "Workloads not reproduced", writeOmissions)
	if group.Wait() != nil {
		return nil, context.Cause(ctx)
	}
	report.sections = slices.Concat([]*section{scorecard}, written, []*section{claims, roofline, whatIf, omitted})
	report.sections = slices.DeleteFunc(report.sections, func(s *section) bool { return s.blocks == nil })
	return report, nil
}

// draw renders the section's figures.
func (s *section) draw() {
	for i, b := range s.blocks {
		if b.Figure != nil {
			var svg bytes.Buffer
			if err := plots.WriteSVG(&svg, b.Figure); err != nil {
				s.Check(fmt.Errorf("figure %s: %w", b.Name, err))
			}
			s.blocks[i].svg = svg.Bytes()
		}
	}
}
