// Package listing times SPU code without running it, and says what would make
// it faster.
//
// [Analyse] passes once through each routine in order of address, with no
// conditional branch taken, no channel blocked and no time spent in calls. It
// then goes round each loop until the trips are steady. The cycles come from
// the same pipeline that executes programs.
package listing

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/disasm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// A Routine is the listing of one routine.
type Routine struct {
	Name   string   `json:"name"`
	Cycles int64    `json:"cycles"` // of one pass, to the last issue
	Lines  []Line   `json:"instructions"`
	Loops  []Loop   `json:"loops"`
	Advice []Advice `json:"advice"`
	// Untimed counts the loops that were left out, because the image has too many.
	Untimed int `json:"untimed_loops,omitempty"`

	insts []isa.Inst // one for each of Lines
}

// A Line is one instruction.
type Line struct {
	Address int    `json:"address"`
	Label   string `json:"label,omitempty"`
	Text    string `json:"text"`
	Source  string `json:"source,omitempty"`
	Pipe    string `json:"pipe"` // "even" or "odd"
	Issue          // in the one pass
	// Steady is its issue in a steady trip of the smallest loop that runs it.
	Steady *Issue `json:"steady,omitempty"`
}

// An Issue says when an instruction issued, and what it waited for.
type Issue struct {
	Cycle int64 `json:"cycle"`
	Dual  bool  `json:"dual"` // it shared the cycle with its neighbour
	// The cycles in which nothing issued before it, by cause.
	Dependency int64  `json:"dependency,omitempty"`
	DPStall    int64  `json:"dp_stall,omitempty"`
	Branch     int64  `json:"branch,omitempty"`
	Awaited    string `json:"awaited,omitempty"` // the register of a Dependency
}

// Stall is the number of cycles in which nothing issued before the instruction.
func (i *Issue) Stall() int64 { return i.Dependency + i.DPStall + i.Branch }

// Advice names a loss of cycles, and any cure that leaves the result as it is.
type Advice struct {
	Address int    `json:"address"`
	Place   string `json:"place"`
	Text    string `json:"text"`
}

// maxWork bounds the instructions that are looked at for an image's loops. Loops
// may overlap, so there can be many times more than the image has.
const maxWork = 5_000_000

// An analysis is the state of one call of Analyse.
type analysis struct {
	image  *object.Image
	timing isa.Timing
	tracer *tracer
	work   int // instructions looked at so far, against maxWork
	// addresses has the numbers in the image that may be addresses of code. It is nil until needed.
	addresses map[int]bool
}

// Analyse lists each routine of an image.
func Analyse(m *object.Image, timing isa.Timing) []*Routine {
	a := &analysis{image: m, timing: timing, tracer: newTracer(m, timing)}
	printer := disasm.NewPrinter(m)
	var routines []*Routine
	for start := 0; start < len(m.Bytes); {
		if !m.IsCode(start) {
			start += isa.InstSize
			continue
		}
		end := routineEnd(m, start)
		r := newRoutine(m, printer, start, end)
		a.time(r)
		routines = append(routines, r)
		start = end
	}
	return routines
}

// routineEnd returns the address past the routine that starts at an address. An image that is larger than the tracer's
// local store is also cut where it would wrap.
func routineEnd(m *object.Image, start int) int {
	end := start + isa.InstSize
	for m.IsCode(end) && m.Routine(end).Address != end && end%isa.LocalStore != 0 {
		end += isa.InstSize
	}
	return end
}

// newRoutine lists the instructions between two addresses, without their cycles.
func newRoutine(m *object.Image, printer *disasm.Printer, start, end int) *Routine {
	n := (end - start) / isa.InstSize
	r := &Routine{
		Name:   m.Routine(start).Name,
		Lines:  make([]Line, n),
		Loops:  []Loop{}, // so that JSON has no null
		Advice: []Advice{},
		insts:  make([]isa.Inst, n),
	}
	for i := range n {
		pc := start + isa.InstSize*i
		r.insts[i] = m.Inst(pc)
		r.Lines[i] = Line{Address: pc, Label: printer.Label(pc), Text: printer.Instruction(pc), Pipe: "even"}
		if odd(r.insts[i]) {
			r.Lines[i].Pipe = "odd"
		}
		source := m.Line(pc)
		if source.Line > 0 {
			r.Lines[i].Source = source.String()
		}
	}
	return r
}

func odd(in isa.Inst) bool      { return in.Op.Info().Class.Odd() }
func flow(in isa.Inst) isa.Flow { return in.Op.Info().Form.Flow }
func isNop(in isa.Inst) bool    { return in.Op == isa.Nop || in.Op == isa.Lnop }
func isCall(in isa.Inst) bool   { return flow(in) == isa.Jump && in.Op.Info().Form.WritesRT }
func isBranch(in isa.Inst) bool { return in.Op.Info().Form.Branches() }
func isHint(in isa.Inst) bool   { return flow(in) == isa.Hint && in.Flags != isa.Prefetch }

// target returns the index of the instruction that a direct branch goes to, if
// that is in the routine.
func (r *Routine) target(i int) (int, bool) {
	in := r.insts[i]
	if !isBranch(in) || isCall(in) {
		return 0, false
	}
	address, direct := object.Target(in, r.Lines[i].Address)
	offset := address - r.Lines[0].Address
	index := offset / isa.InstSize
	return index, direct && offset >= 0 && index < len(r.insts)
}

// hinted returns the index of the branch that a hint names.
func (r *Routine) hinted(i int) int { return i + int(r.insts[i].Hinted)/isa.InstSize }

// time gives a routine its cycles, its loops and its advice.
func (a *analysis) time(r *Routine) {
	pass := r.straight(0, len(r.insts))
	a.tracer.load(r)
	a.tracer.reset()
	for i, issue := range a.tracer.follow(r, pass) {
		r.Lines[i].Issue = issue
		r.Cycles = issue.Cycle + 1
	}
	a.findLoops(r)
	a.adviseOutsideLoops(r)
	slices.SortStableFunc(r.Advice, func(x, y Advice) int { return cmp.Compare(x.Address, y.Address) })
}

// straight is the path through a range of instructions that takes no
// conditional branch.
func (r *Routine) straight(from, to int) []step {
	path := make([]step, to-from)
	for i := range path {
		path[i] = step{index: from + i, taken: flow(r.insts[from+i]) == isa.Jump}
	}
	return path
}
