package listing

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A tracer times a path by forcing a modelled SPU core along it, whatever the code would compute. It overwrites each
// branch's condition register as the branch issues.
type tracer struct {
	image *object.Image
	core  *spu.Core

	path   []step  // the path that is being followed
	issues []Issue // one for each step of the path that has issued so far
}

func newTracer(image *object.Image, timing isa.Timing) *tracer {
	const has8i = true // so that the PowerXCell 8i's extra instructions can be timed too
	t := &tracer{image: image, core: spu.New(timing, isa.LocalStore, has8i)}
	t.core.Observe = t.observe
	return t
}

// reset empties the pipeline, so that the next path starts at cycle 0.
func (t *tracer) reset() { t.core.Pipeline.Reset() }

// coreAddress returns where the core holds the instruction of r at index. An image may be larger than the local store,
// so addresses wrap.
func coreAddress(r *Routine, index int) int { return r.Lines[index].Address % isa.LocalStore }

// load copies r into the core's local store, followed by a stop instruction.
func (t *tracer) load(r *Routine) {
	start := r.Lines[0].Address
	code := make([]byte, isa.InstSize*(len(r.insts)+1)) // a word of zeros is a stop
	for i, in := range r.insts {
		offset := isa.InstSize * i
		word := harmless(in, t.image.Word(start+offset))
		binary.BigEndian.PutUint32(code[offset:], word)
	}
	at := coreAddress(r, 0)
	fitting := min(len(code), isa.LocalStore-at) // the stop is left out if the routine ends the local store
	t.core.Write(at, code[:fitting])
}

// replace overwrites the instruction at index with another, in the core's copy of r. It does not change r.
func (t *tracer) replace(r *Routine, index int, in isa.Inst) {
	word, _ := in.Encode() // fails only for a hint that has moved out of reach, which then becomes a stop
	code := binary.BigEndian.AppendUint32(nil, harmless(in, word))
	t.core.Write(coreAddress(r, index), code)
}

// harmless returns the word to load in place of an instruction whose encoding is word. A store could overwrite the
// code, so it becomes a stopd instruction, which uses the same pipe and waits for the same registers. Other
// instructions are unchanged.
func harmless(in isa.Inst, word uint32) uint32 {
	if flow(in) == isa.Store {
		regs := [isa.MaxSources]uint8{in.RT, in.RT, in.RT} // stopd reads three, and the store may read fewer
		copy(regs[:], in.Sources(nil))
		stopd := isa.Inst{Op: isa.Stopd, RT: regs[0], RA: regs[1], RB: regs[2]}
		word, _ = stopd.Encode() // registers always fit
	}
	return word
}

// follow runs path and returns the issue of each step. The result is valid until the next call. The path must end with
// a branch, unless reset is called before the next path.
func (t *tracer) follow(r *Routine, path []step) []Issue {
	const oneBlock = 0 // a limit that has passed, so that the core stops at the end of a basic block
	t.path = path
	t.issues = t.issues[:0]
	for len(t.issues) < len(path) {
		next := path[len(t.issues)]
		t.core.PC = uint32(coreAddress(r, next.index))
		t.core.Run(oneBlock) // observe records the issues; why the core stopped does not matter
	}
	return t.issues
}

// observe is the core's callback for each instruction that issues. It records the issue, and steers a branch along the
// path.
func (t *tracer) observe(seen *spu.Issue) {
	n := len(t.issues)
	if n == len(t.path) {
		return // the stop after the routine
	}
	secondOfPair := seen.Cycles[trace.DualIssue] > 0
	issue := Issue{
		Cycle:      seen.Cycle,
		Dual:       secondOfPair && n > 0, // a pair counts only if its first instruction is on this path too
		Dependency: seen.Cycles[trace.Dependency],
		DPStall:    seen.Cycles[trace.DPStall],
		Branch:     seen.Cycles[trace.Branch],
	}
	if issue.Dual { // the core marks only the second of a pair
		t.issues[n-1].Dual = true
	}
	if issue.Dependency > 0 {
		issue.Awaited = registerName(seen.Awaited)
	}
	t.issues = append(t.issues, issue)
	t.steer(seen.Inst, t.path[n].taken)
}

// steer sets the registers that a branch or a hint is about to read. The argument taken says which way a conditional
// branch is to go.
func (t *tracer) steer(in isa.Inst, taken bool) {
	// Every indirect branch and every indirect hint gets this same target, so that such hints are always correct. Any
	// address would do whose low halfword is not zero, since it also serves as a true condition.
	const elsewhere = 0x100
	reg := &t.core.Reg
	if in.Op == isa.Hbr || isBranch(in) {
		reg[in.RA] = spu.Scalar(elsewhere)
	}
	if flow(in) == isa.Conditional {
		if spu.BranchesOnZero(in.Op) == taken {
			reg[in.RT] = spu.Quad{}
		} else {
			reg[in.RT] = spu.Scalar(elsewhere) // not zero, and still the target if RT is also RA
		}
	}
}
