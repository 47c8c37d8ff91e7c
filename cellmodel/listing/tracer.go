package listing

import (
	"encoding/binary"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A step is an instruction of a routine, on a path through it.
type step struct {
	index int
	taken bool // it is a branch, and the path takes it
}

// A tracer leads a core along a path, whatever the code would compute. It sets
// each branch's condition as the branch issues.
type tracer struct {
	image *object.Image
	core  *spu.Core

	path   []step  // that which it is following
	issues []Issue // of the steps that have issued so far
}

func newTracer(m *object.Image, timing isa.Timing) *tracer {
	t := &tracer{image: m, core: spu.New(timing, isa.LocalStore, true)}
	t.core.Observe = t.observe
	return t
}

// reset empties the pipeline, so that the next path starts at cycle 0.
func (t *tracer) reset() { t.core.Pipeline.Reset() }

// load puts a routine in the local store, with a stop after it.
func (t *tracer) load(r *Routine) {
	start := r.Lines[0].Address
	code := make([]byte, isa.InstSize*(len(r.insts)+1)) // a word of zeros is a stop
	for i, in := range r.insts {
		offset := isa.InstSize * i
		binary.BigEndian.PutUint32(code[offset:], harmless(in, t.image.Word(start+offset)))
	}
	start %= isa.LocalStore
	t.core.Write(start, code[:min(len(code), isa.LocalStore-start)])
}

// replace puts another instruction at an index of the routine that is loaded.
func (t *tracer) replace(r *Routine, index int, in isa.Inst) {
	word, _ := in.Encode()
	code := binary.BigEndian.AppendUint32(nil, harmless(in, word))
	t.core.Write(r.Lines[index].Address%isa.LocalStore, code)
}

// harmless returns the word that stands for an instruction. A store could overwrite the code, so it becomes a stopd,
// which takes the same pipe and waits for the same registers.
func harmless(in isa.Inst, word uint32) uint32 {
	if flow(in) == isa.Store {
		regs := [3]uint8{in.RT, in.RT, in.RT} // stopd reads three, and the store may read fewer
		in.Sources(regs[:0])
		word, _ = isa.Inst{Op: isa.Stopd, RT: regs[0], RA: regs[1], RB: regs[2]}.Encode()
	}
	return word
}

// follow returns the issue of each step, valid until the next call. Unless a
// reset comes next, the path must end with a branch.
func (t *tracer) follow(r *Routine, path []step) []Issue {
	t.path = path
	t.issues = t.issues[:0]
	for len(t.issues) < len(path) {
		next := path[len(t.issues)]
		t.core.PC = uint32(r.Lines[next.index].Address % isa.LocalStore)
		t.core.Run(0)
	}
	return t.issues
}

// observe records an instruction that the core has issued, and steers it if it branches.
func (t *tracer) observe(seen *spu.Issue) {
	n := len(t.issues)
	if n == len(t.path) {
		return // the stop after the routine
	}
	issue := Issue{
		Cycle:      seen.Cycle,
		Dual:       seen.Cycles[trace.DualIssue] > 0 && n > 0,
		Dependency: seen.Cycles[trace.Dependency],
		DPStall:    seen.Cycles[trace.DPStall],
		Branch:     seen.Cycles[trace.Branch],
	}
	if issue.Dual {
		t.issues[n-1].Dual = true
	}
	if issue.Dependency > 0 {
		issue.Awaited = registerName(seen.Awaited)
	}
	t.issues = append(t.issues, issue)
	t.steer(seen.Inst, t.path[n].taken)
}

// steer sets the registers of a branch or hint that is about to execute, so that it goes the path's way.
func (t *tracer) steer(in isa.Inst, taken bool) {
	// Every indirect branch goes to one place, so a hint for one is right.
	const elsewhere = 0x100
	reg := &t.core.Reg
	if in.Op == isa.Hbr || isBranch(in) {
		reg[in.RA] = spu.Scalar(elsewhere)
	}
	if flow(in) == isa.Conditional {
		reg[in.RT] = spu.Scalar(elsewhere)
		onZero := in.Op == isa.Brz || in.Op == isa.Brhz || in.Op == isa.Biz || in.Op == isa.Bihz
		if onZero == taken {
			reg[in.RT] = spu.Quad{}
		}
	}
}

func registerName(r uint8) string { return "$" + strconv.Itoa(int(r)) }
