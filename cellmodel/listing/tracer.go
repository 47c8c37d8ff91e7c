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
	taken bool
}

// A tracer leads a core along a path, whatever the code would compute. It sets
// each branch's condition as the branch issues.
type tracer struct {
	image  *object.Image
	core   *spu.Core
	window int // the address in the image of the local store's first byte

	path   []step
	issues []Issue
}

func newTracer(m *object.Image, timing isa.Timing) *tracer {
	t := &tracer{image: m, core: spu.New(timing, true), window: -1}
	t.core.Observe = t.observe
	return t
}

func (t *tracer) reset() { t.core.Pipeline.Reset() }

// load fills the local store with the part of the image that holds an address.
// A store could overwrite the code, so each becomes a stopd, which takes the
// same pipe and waits for the same registers.
func (t *tracer) load(address int) {
	if address-address%isa.LocalStore == t.window {
		return
	}
	t.window = address - address%isa.LocalStore
	code := make([]byte, isa.LocalStore)
	copy(code, t.image.Bytes[t.window:])
	for pc := 0; pc < min(len(code), len(t.image.Bytes)-t.window); pc += 4 {
		word := binary.BigEndian.Uint32(code[pc:])
		if in := isa.Decode(word); flow(in) == isa.Store {
			r := append(in.Sources(nil), in.RT, in.RT)
			word, _ = isa.Inst{Op: isa.Stopd, RT: r[0], RA: r[1], RB: r[2]}.Encode()
		}
		if !t.image.IsCode(t.window + pc) {
			word = 0
		}
		binary.BigEndian.PutUint32(code[pc:], word)
	}
	t.core.Write(0, code)
}

// follow returns the issue of each step, valid until the next call. Unless a
// reset comes next, the path must end with a branch.
func (t *tracer) follow(r *Routine, path []step) []Issue {
	t.load(r.Lines[0].Address)
	for t.path, t.issues = path, t.issues[:0]; len(t.issues) < len(path); {
		t.core.PC = uint32(r.Lines[path[len(t.issues)].index].Address - t.window)
		t.core.Run(0)
	}
	return t.issues
}

func (t *tracer) observe(seen *spu.Issue) {
	n := len(t.issues)
	if n == len(t.path) {
		return // the block goes on into the next routine
	}
	issue := Issue{
		Cycle: seen.Cycle, Dual: seen.Cycles[trace.DualIssue] > 0 && n > 0,
		Dependency: seen.Cycles[trace.Dependency], DPStall: seen.Cycles[trace.DPStall], Branch: seen.Cycles[trace.Branch],
	}
	if issue.Dual {
		t.issues[n-1].Dual = true
	}
	if issue.Dependency > 0 {
		issue.Awaited = registerName(seen.Awaited)
	}
	t.issues = append(t.issues, issue)

	// Every indirect branch goes to one place, so a hint for one is right.
	const elsewhere = 0x100
	in, reg := seen.Inst, &t.core.Reg
	if in.Op == isa.Hbr || in.Op.Info().Form.Branches() {
		reg[in.RA] = spu.Scalar(elsewhere)
	}
	if flow(in) == isa.Conditional {
		reg[in.RT] = spu.Scalar(elsewhere)
		if onZero := in.Op == isa.Brz || in.Op == isa.Brhz || in.Op == isa.Biz || in.Op == isa.Bihz; onZero == t.path[n].taken {
			reg[in.RT] = spu.Quad{}
		}
	}
}

func registerName(r uint8) string { return "$" + strconv.Itoa(int(r)) }
