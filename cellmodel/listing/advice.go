package listing

import "fmt"

// A timedPath is a run of instructions with its timing. It is either a trip (iteration) of a loop in its steady state,
// or the straight pass, which runs each instruction of a routine once, in order of address.
type timedPath struct {
	steps  []step
	issues []Issue // when each step issued
	cycles float64
	unit   string         // follows the number of cycles in a message, such as "per trip"
	retime func() float64 // times the path again, with the instructions that tracer.replace has changed
}

// advise adds a piece of advice about instruction i of r.
func (a *analysis) advise(r *Routine, i int, format string, args ...any) {
	address := r.Lines[i].Address
	r.Advice = append(r.Advice, Advice{
		Address: address,
		Place:   a.image.Locate(address),
		Text:    fmt.Sprintf(format, args...),
	})
}

// adviseLoop adds the advice for l, given the issues of a steady trip. It skips instructions that a smaller loop has
// already covered.
func (a *analysis) adviseLoop(r *Routine, l *Loop, trip []step, steady []Issue) {
	retime := func() float64 {
		var edited Loop
		a.measure(r, &edited, trip)
		return edited.Cycles
	}
	a.advisePairs(r, timedPath{steps: trip, issues: steady, cycles: l.Cycles, unit: "per trip", retime: retime})
	a.adviseLoopHints(r, trip, steady)
	a.adviseStalls(r, l, trip, steady)
}

// adviseOutsideLoops adds the advice on hints and dual issue that follows from the straight pass, for the instructions
// that no loop has covered.
func (a *analysis) adviseOutsideLoops(r *Routine) {
	a.adviseStraightHints(r)
	a.advisePairs(r, a.straightPass(r))
}

// straightPass returns the straight pass through r, with the timing that r already holds.
func (a *analysis) straightPass(r *Routine) timedPath {
	issues := make([]Issue, len(r.Lines))
	for i := range r.Lines {
		issues[i] = r.Lines[i].Issue
	}
	pass := r.straight(0, len(r.insts))
	retime := func() float64 {
		a.work += len(pass)
		_, cycles := a.timeOnce(r, pass)
		return float64(cycles)
	}
	return timedPath{steps: pass, issues: issues, cycles: float64(r.Cycles), unit: "straight through", retime: retime}
}
