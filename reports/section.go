package reports

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// A section is one part of the report while it is being written. Its methods
// ask for results, and append blocks. One that fails ends the report, so a
// study handles no errors; call them only from the study's own goroutine.
//
// All text is plain, except that `backquotes` mark code.
type section struct {
	id, title string
	runner    *bench.Runner

	blocks  []block
	claims  []claim
	reasons []reason
	// headline is the study's row of the scorecard.
	headline headline
	// measured is the model beside measurements of real hardware.
	measured []Comparison
}

// A block is a heading, a paragraph, a table or a figure.
type block struct {
	Heading string
	Text    string // a paragraph, or the caption of a table or figure

	Table   *table.Table
	Command string // what regenerates the table

	Figure plots.Figure
	Name   string // of the figure's file
	svg    []byte
}

// failure carries a section's error up to [section.write].
type failure struct{ error }

// write calls the function that fills the section, and returns its error.
func (s *section) write(fill func(*section)) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	fill(s)
	return nil
}

// Check ends the report if there is an error.
func (s *section) Check(err error) {
	if err != nil {
		panic(failure{fmt.Errorf("the report's %s section: %w", s.id, err)})
	}
}

// Run returns the result of the experiment with the formatted name.
func (s *section) Run(format string, args ...any) *kernels.Result {
	e, err := bench.Parse(fmt.Sprintf(format, args...))
	s.Check(err)
	r, err := s.runner.Run(e)
	s.Check(err)
	return r
}

// Sweep runs a formatted pattern of [bench.Expand] on all cores. Asking for its
// experiments again costs nothing, so sweep first and then use Run freely.
func (s *section) Sweep(format string, args ...any) []*kernels.Result {
	experiments, err := bench.Expand(fmt.Sprintf(format, args...), "")
	s.Check(err)
	results, err := s.runner.Results(experiments)
	s.Check(err)
	return results
}

// Do runs a simulation that the catalogue has no name for, such as one with a
// timeline, with the report's mode and memo. It must not call the section.
func (s *section) Do(simulate func(context.Context, cellmodel.Options) error) {
	s.Check(s.runner.Do(simulate))
}

// Preset returns a machine.
func (s *section) Preset(name string) machine.Machine {
	m, err := machine.Preset(name)
	s.Check(err)
	return m
}

// Metric returns one of a result's metrics, which must exist.
func (s *section) Metric(r *kernels.Result, name string) float64 {
	value, ok := r.Metric(name)
	if !ok {
		s.Check(fmt.Errorf("%v has no metric %s", r.Experiment, name))
	}
	return value
}

// Published returns a metric that a paper gives for the experiment with the
// formatted name, in any role, or NaN if none does.
func (s *section) Published(metric, format string, args ...any) float64 {
	name := fmt.Sprintf(format, args...)
	if row, ok := publishedRow(name, metric); ok {
		return row.Value
	}
	return math.NaN()
}

// Compare sets the model beside the rows that a formatted filter of [Select] matches.
func (s *section) Compare(format string, args ...any) []Comparison {
	rows, err := Select(fmt.Sprintf(format, args...))
	s.Check(err)
	comparisons, err := Compare(s.runner, rows, Change{})
	s.Check(err)
	return comparisons
}

// Heading starts a subsection.
func (s *section) Heading(text string) { s.blocks = append(s.blocks, block{Heading: text}) }

// Text appends a paragraph. Compute whatever it says about a result.
func (s *section) Text(format string, args ...any) {
	s.blocks = append(s.blocks, block{Text: fmt.Sprintf(format, args...)})
}

// Table appends a table, with the arguments of cellbench that regenerate it.
// If there are none, they are those that write this section.
func (s *section) Table(caption, command string, t table.Table) {
	if command == "" {
		command = "report --study " + s.id
	}
	if slices.ContainsFunc(t.Rows, func(row []string) bool { return len(row) != len(t.Header) }) {
		s.Check(fmt.Errorf("the rows of %q do not match its header", caption))
	}
	s.blocks = append(s.blocks, block{Text: caption, Table: &t, Command: "cellbench " + command})
}

// Figure appends a figure. Its name, such as "gemm-scaling", is that of its file.
func (s *section) Figure(name, caption string, f plots.Figure) {
	s.blocks = append(s.blocks, block{Text: caption, Figure: f, Name: name})
}

// A verdict is what the model makes of a claim.
type verdict string

const (
	holds       verdict = "holds"
	doesNotHold verdict = "does not hold"
	fitted      verdict = "fitted" // it restates a number that the model was fitted to
	notTestable verdict = "not testable"
)

func holdsIf(test bool) verdict {
	if test {
		return holds
	}
	return doesNotHold
}

// fittedIf is the verdict on a claim that restates a fit. A fit can still miss it.
func fittedIf(test bool) verdict {
	if test {
		return fitted
	}
	return doesNotHold
}

type claim struct {
	words, evidence string
	verdict         verdict
}

// Claim records something that a paper says in words, the verdict, and the
// formatted evidence. The claims of all studies make one table.
func (s *section) Claim(words string, v verdict, format string, args ...any) {
	s.claims = append(s.claims, claim{words, fmt.Sprintf(format, args...), v})
}

// A headline sums up a study. Each field is one cell of the scorecard.
type headline struct {
	published string // what the paper found
	modelled  string // what we find
	evidence  string // the kind: predicted, fitted, or the authors' code on the model
	verdict   string // whether they match, with the worst case
}

// A reason says why the model misses some rows.
type reason struct {
	rows []data.Row
	text string
}

// Explain gives the cause, in a short sentence, of any miss among the rows that
// a filter matches. The scorecard shows it beside those that do miss.
func (s *section) Explain(filter, format string, args ...any) {
	rows, err := Select(filter)
	s.Check(err)
	s.reasons = append(s.reasons, reason{rows, strings.TrimSpace(fmt.Sprintf(format, args...))})
}
