package reports

import (
	"fmt"

	"github.com/cellbench/cellbench/bench"
)

// A source supplies the numbers for one section. It runs experiments (experiments.go), and compares them with the
// published numbers (published.go). A function that takes only a source adds nothing to the report.
//
// A method that fails panics rather than return an error. [section.build] recovers the panic and returns the error,
// which ends the report. So call the methods only within build, and from its goroutine.
type source struct {
	id     string // the section's name, in links and in errors
	runner *bench.Runner
}

// failure is the panic value that carries an error up to [section.build].
type failure struct{ error }

// Check aborts the section, and with it the report, if err is not nil.
func (s *source) Check(err error) {
	if err != nil {
		panic(failure{fmt.Errorf("the report's %s section: %w", s.id, err)})
	}
}
