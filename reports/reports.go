// Package reports sets the model beside the papers, and writes the report.
//
// [Select] picks published numbers and [Compare] runs their experiments. [Build]
// writes every study's section, and [Report.Save] renders them as RESULTS.md,
// its plots, and a self-contained index.html. [BuildPlain] is for users' kernels.
//
// A study is a line in the list of studies, a file that computes its findings,
// and a template in prose/ that puts them into words.
package reports

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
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

func (o Options) mode() cellmodel.Mode {
	if o.Exact {
		return cellmodel.Exact
	}
	return cellmodel.Fast
}

// A Report is finished sections, ready to be rendered.
type Report struct {
	title    string
	preface  string
	sections []*section
	// contents says that a list of the other sections follows the first.
	contents bool
}

// Build runs the studies on all cores.
func Build(ctx context.Context, options Options) (*Report, error) {
	chosen, err := chooseStudies(options.Studies)
	if err != nil {
		return nil, err
	}
	mode := options.mode()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	runner := bench.NewRunner(ctx, mode)
	runner.Progress = options.Progress

	var group errgroup.Group
	// start fills a section in the background. The first to fail stops the others.
	start := func(id, title string, fill func(*section)) *section {
		s := &section{id: id, title: title, runner: runner}
		group.Go(func() error {
			err := s.build(func(s *section) {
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
	roofline := start("roofline", "Every kernel against the machine's limits", func(s *section) {
		writeRoofline(s, chosen)
	})
	whatIf := start("what-if", "What if", func(s *section) { writeWhatIfs(s, chosen) })
	preface := start("preface", "", func(s *section) { s.Write(mode) })
	omitted := start("not-reproduced", "What is not reproduced", func(s *section) { s.Write(nil) })
	if group.Wait() != nil {
		return nil, context.Cause(ctx)
	}

	// These sum up what the studies have written.
	scorecard := start("scorecard", "Scorecard", func(s *section) { writeScorecard(s, chosen, written) })
	claims := start("claims", "The papers' claims", func(s *section) { writeClaims(s, written) })
	if group.Wait() != nil {
		return nil, context.Cause(ctx)
	}
	sections := slices.Concat([]*section{scorecard}, written, []*section{claims, roofline, whatIf, omitted})
	return &Report{
		title:    "Cell case studies, published and modelled",
		contents: true,
		preface:  preface.blocks[0].Text,
		sections: slices.DeleteFunc(sections, func(s *section) bool { return s.blocks == nil }),
	}, nil
}
