package reports

import (
	"fmt"

	"github.com/cellbench/cellbench/bench"
)

// A section is one part of the report while it is being written. Its methods run experiments and append blocks.
//
// A method that fails panics rather than return an error. [section.build] recovers the panic and returns the error,
// which ends the report. So call the methods only within build, and from its goroutine.
//
// All text is plain, except that `backquotes` mark code.
type section struct {
	id, title string
	program   string // the executable that the tables' commands name; "" means cellbench
	runner    *bench.Runner

	blocks  []block
	claims  []claim
	reasons []reason // why the model misses some of the published rows
	// headline is the study's row of the scorecard.
	headline headline
	// measured compares the model with measurements of real hardware, for the scorecard.
	measured []Comparison
}

// failure is the panic value that carries a section's error up to [section.build].
type failure struct{ error }

// build calls fill on the section. It returns the error that fill passed to [section.Check], if any.
func (s *section) build(fill func(*section)) (err error) {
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

// Check aborts the section, and with it the report, if err is not nil.
func (s *section) Check(err error) {
	if err != nil {
		panic(failure{fmt.Errorf("the report's %s section: %w", s.id, err)})
	}
}
