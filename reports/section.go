package reports

// A section is one part of the report while it is being written. It holds the part's output, and its methods append to
// that. Its numbers come from the embedded [source].
//
// All text is plain, except that `backquotes` mark code.
type section struct {
	*source
	title   string
	program string // the executable that the tables' commands name; "" means cellbench

	blocks  []block
	claims  []claim
	reasons []reason // why the model misses some of the published rows
	// headline is the study's row of the scorecard.
	headline headline
	// measured compares the model with measurements of real hardware, for the scorecard.
	measured []Comparison
}

// build calls fill on the section. It returns the error that fill passed to [source.Check], if any.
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
