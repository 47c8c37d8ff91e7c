// Package reports compares the model's results with the papers' numbers, and writes the report.
//
// [Select] picks published numbers and [Compare] runs their experiments. [Build] computes every section of the
// report, and [Report.Save] writes the sections as RESULTS.md, its plots, and a self-contained index.html.
// [BuildPlain] builds a simpler report on a user's kernels.
//
// A study is the section on one paper or group of kernels. It consists of an entry in studies.go, a file that
// computes a struct of findings, and a template in prose/ that puts the findings into words. By convention, writeX
// fills the section of study X, and the functions named findX compute parts of its findings.
//
// A row is one published number, a [data.Row], and its [data.Role] says what kind of evidence the row is. The model
// misses a row if it does not agree with the row. In comments, a name in backquotes, such as `tuned`, is usually a
// variant of a kernel. See docs/glossary.md for the Cell's terms and the papers' short names.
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
	// Studies names the studies to include. If it is empty, all are included. The sections that summarise the studies
	// cover only the included ones. For [BuildPlain], the names are those of the suite's kernels.
	Studies []string
	// Exact selects exact mode, which executes every instruction and verifies the outputs.
	Exact bool
	// Progress is as in [bench.Runner].
	Progress func(done, asked int)
}

func (o Options) mode() cellmodel.Mode {
	if o.Exact {
		return cellmodel.Exact
	}
	return cellmodel.Fast
}

// A Report holds finished sections, ready to be rendered.
type Report struct {
	title    string
	preface  string
	sections []*section
	// contents is true if a table of contents follows the first section.
	contents bool
}

// Build runs the studies in parallel and returns their report. The scorecard and the table of claims are written
// last, because they summarise the other sections.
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

	group := &sectionGroup{runner: runner, cancel: cancel}
	var written []*section
	for _, st := range chosen {
		written = append(written, group.start(st.id, st.title, st.write))
	}
	roofline := group.start("roofline", "Every kernel against the machine's limits", func(s *section) {
		writeRoofline(s, chosen)
	})
	whatIf := group.start("what-if", "What if", func(s *section) { writeWhatIfs(s, chosen) })
	preface := group.start("preface", "", func(s *section) { s.Write(mode) })
	omitted := group.start("not-reproduced", "What is not reproduced", func(s *section) { s.Write(nil) })
	if err := group.wait(ctx); err != nil {
		return nil, err
	}

	// These sections summarise the studies' sections, which are now complete.
	scorecard := group.start("scorecard", "Scorecard", func(s *section) { writeScorecard(s, chosen, written) })
	claims := group.start("claims", "The papers' claims", func(s *section) { writeClaims(s, written) })
	if err := group.wait(ctx); err != nil {
		return nil, err
	}
	sections := slices.Concat([]*section{scorecard}, written, []*section{claims, roofline, whatIf, omitted})
	// The rooflines and the what-ifs are empty if they apply to none of the chosen studies.
	sections = slices.DeleteFunc(sections, func(s *section) bool { return s.blocks == nil })
	return &Report{
		title:    "Cell case studies, published and modelled",
		contents: true,
		preface:  preface.onlyParagraph(),
		sections: sections,
	}, nil
}

// A sectionGroup fills sections concurrently. The first section to fail cancels the others.
type sectionGroup struct {
	runner  *bench.Runner
	cancel  context.CancelCauseFunc // cancels the runner's context
	running errgroup.Group
}

// start fills a new section, and draws its figures, in a new goroutine. Do not read the section until wait returns.
func (g *sectionGroup) start(id, title string, fill func(*section)) *section {
	s := &section{source: &source{id: id, runner: g.runner}, title: title}
	g.running.Go(func() error {
		err := s.build(func(s *section) {
			fill(s)
			s.draw()
		})
		if err != nil {
			g.cancel(err)
		}
		return err
	})
	return s
}

// wait waits for all the sections started so far. If any failed, it returns the reason why ctx, the runner's context,
// was cancelled. That is the earliest failure, or else the cause of the caller's own cancellation.
func (g *sectionGroup) wait(ctx context.Context) error {
	if err := g.running.Wait(); err != nil {
		return context.Cause(ctx)
	}
	return nil
}

// onlyParagraph returns the text of a section whose template is a single paragraph, such as a preface.
func (s *section) onlyParagraph() string { return s.blocks[0].Text }
