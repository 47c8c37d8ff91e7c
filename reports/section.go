package reports

import (
	"fmt"

	"github.com/cellbench/cellbench/bench"
)

// A section is one part of the report while it is being written. Its methods
// ask for results, and append blocks. One that fails ends the report, so a
// study handles no errors; call them only from the study's own goroutine.
//
// All text is plain, except that `backquotes` mark code.
type section struct {
	id, title string
	program   string // that regenerates the tables; if empty, cellbench
	runner    *bench.Runner

	blocks  []block
	claims  []claim
	reasons []reason
	// headline is the study's row of the scorecard.
	headline headline
	// measured is the model beside measurements of real hardware.
	measured []Comparison
}

// failure is the panic that carries a section's error up to [section.build].
type failure struct{ error }

// build calls the function that fills the section, and returns the error that ended it, if any.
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

// Check ends the report if there is an error.
func (s *section) Check(err error) {
	if err != nil {
		panic(failure{fmt.Errorf("the report's %s section: %w", s.id, err)})
	}
}
