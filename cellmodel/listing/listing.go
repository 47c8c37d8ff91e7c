// Package listing times SPU code without running it, and gives advice on making it faster.
//
// [Analyse] first makes a straight pass through each routine: it issues every instruction once, in order of address,
// with no conditional branch taken, no channel blocked and no time spent in calls. It then repeats each loop until its
// trips (iterations) reach a steady state. The cycle counts come from the same pipeline model that executes programs.
//
// The SPU has two pipes: the even pipe does arithmetic, and the odd pipe does loads, stores, shuffles and branches. It
// can issue one instruction to each in a cycle. It has no branch predictor, so a taken branch stalls unless a hint
// instruction has announced it. Its code and data lie in a private memory, the local store, which it loads and stores
// in aligned quadwords of 16 bytes.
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
	Cycles int64    `json:"cycles"` // the length of the straight pass, up to and including its last issue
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
	Issue          // the instruction's issue in the straight pass
	// Steady is the instruction's issue in a steady trip of the smallest loop that runs it, or nil if no loop does.
	Steady *Issue `json:"steady,omitempty"`
}

// An Issue says when an instruction issued, and what it waited for.
type Issue struct {
	Cycle int64 `json:"cycle"`
	Dual  bool  `json:"dual"` // true if the instruction issued in the same cycle as its neighbour
	// These count the stall cycles just before the instruction, by cause: waiting for an operand, for a
	// double-precision instruction that blocks issue, or for the fetch after a branch.
	Dependency int64  `json:"dependency,omitempty"`
	DPStall    int64  `json:"dp_stall,omitempty"`
	Branch     int64  `json:"branch,omitempty"`
	Awaited    string `json:"awaited,omitempty"` // the register that was waited for, if Dependency > 0
}

// Stall is the number of cycles in which nothing issued before the instruction.
func (i *Issue) Stall() int64 { return i.Dependency + i.DPStall + i.Branch }

// Advice describes a loss of cycles at one instruction, and any remedy that does not change the code's results.
type Advice struct {
	Address int    `json:"address"`
	Place   string `json:"place"`
	Text    string `json:"text"`
}

// maxWork limits the number of instructions that are examined for the loops of one image. Loops may overlap, so the
// number could otherwise be many times the size of the image. The value is a choice: a higher one would time more of
// such an image's loops, and take longer.
const maxWork = 5_000_000

// An analysis is the state of one call of Analyse.
type analysis struct {
	image  *object.Image
	timing isa.Timing
	tracer *tracer
	work   int // roughly the number of instructions examined so far; see maxWork
	// addresses has the numbers in the image that may be addresses of code. It is nil until needed.
	addresses map[int]bool
}

// Analyse lists each routine of an image, in order of address.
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

// routineEnd returns the address just past the routine that begins at start. It also ends a routine at each multiple of
// the local store's size, where addresses would wrap in the tracer's core.
func routineEnd(m *object.Image, start int) int {
	end := start + isa.InstSize
	for m.IsCode(end) {
		startsRoutine := m.Routine(end).Address == end
		wraps := end%isa.LocalStore == 0
		if startsRoutine || wraps {
			break
		}
		end += isa.InstSize
	}
	return end
}

// newRoutine lists the instructions from the address start up to end, without their timing.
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
		if isOddPipe(r.insts[i]) {
			r.Lines[i].Pipe = "odd"
		}
		source := m.Line(pc)
		if source.Line > 0 {
			r.Lines[i].Source = source.String()
		}
	}
	return r
}

// time fills in the cycles, loops and advice of r. The loops come first, because the advice on the straight pass skips
// the instructions that they have given a Steady issue.
func (a *analysis) time(r *Routine) {
	pass := r.straight(0, len(r.insts))
	a.tracer.load(r)
	issues, cycles := a.timeOnce(r, pass)
	for i, issue := range issues {
		r.Lines[i].Issue = issue
	}
	r.Cycles = cycles
	a.findLoops(r)
	a.adviseOutsideLoops(r)
	slices.SortStableFunc(r.Advice, func(x, y Advice) int { return cmp.Compare(x.Address, y.Address) })
}

// timeOnce follows a path from an empty pipeline. It returns the issue of each step, as [tracer.follow] does, and the
// cycles up to and including the last issue. The path must not be empty.
func (a *analysis) timeOnce(r *Routine, path []step) (issues []Issue, cycles int64) {
	a.tracer.reset()
	issues = a.tracer.follow(r, path)
	last := issues[len(issues)-1]
	return issues, last.Cycle + 1
}
