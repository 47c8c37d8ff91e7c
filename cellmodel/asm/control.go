package asm

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Label is a place to branch to, and the basic block that starts there.
type Label struct {
	insts   []inst   // in the author's order; only the last may branch
	bundles []bundle // the same instructions in the order of issue, with any hints; nil until schedule has run
	placed  bool     // Place has added the block to the program
	// scheduled is set if insts are already in the order of issue, with their pairs marked.
	scheduled bool
	likely    bool // the block's branch is usually taken, and gets a branch hint

	// These four fields are set only in the blocks of a Function.
	frequency float64 // how many times the block is expected to run in one call of the function
	taken     float64 // the probability that the block's branch is taken; zero for a call, which comes back
	targeted  bool    // some branch leads to the block
	hintsLoop bool    // the block's branch has a LoopHint

	address int // in bytes from the start of the routine or function; set by layOut
}

// branch returns the block's last instruction if that is a branch, and otherwise nil.
func (l *Label) branch() *inst {
	n := len(l.insts)
	if n > 0 && l.insts[n-1].form().Branches() {
		return &l.insts[n-1]
	}
	return nil
}

// fallsThrough reports whether the next block can run after this one.
func (l *Label) fallsThrough() bool {
	br := l.branch()
	return br == nil || br.calls() || br.form().Flow == isa.Conditional
}

// fallThroughFrequency is how many times, in one call of the function, the block falls through to the next block.
func (l *Label) fallThroughFrequency() float64 { return l.frequency * (1 - l.taken) }

// Place puts a label, made by new(Label), at the next instruction.
func (b *Builder) Place(l *Label) {
	if l.placed {
		b.fail(here(), "a label is placed twice")
		return
	}
	l.placed = true
	b.blocks = append(b.blocks, l)
}

// Fence keeps the scheduler from moving instructions across this point.
func (b *Builder) Fence() { b.Place(new(Label)) }

// endBlock emits a branch, and starts a new block. A backward or unconditional branch is predicted to be taken, and so
// gets a hint.
func (b *Builder) endBlock(in inst) {
	b.emit(in)
	b.current().likely = in.form().Flow == isa.Jump || in.target.placed
	b.Fence()
}

// Br branches to a label.
func (b *Builder) Br(to *Label) { b.endBlock(inst{op: isa.Br, target: to}) }

// Brz branches if the preferred word of r is zero.
func (b *Builder) Brz(r Reg, to *Label) { b.endBlock(inst{op: isa.Brz, rt: r, target: to}) }

// Brnz branches if the preferred word of r is not zero.
func (b *Builder) Brnz(r Reg, to *Label) { b.endBlock(inst{op: isa.Brnz, rt: r, target: to}) }

// If runs body when the preferred word of condition is not zero. Skipping the body costs a mispredicted branch.
func (b *Builder) If(condition Reg, body func()) {
	end := new(Label)
	b.Brz(condition, end)
	body()
	b.Place(end)
}

// Loop runs body as many times as the preferred word of count says. The count must be at least 1, and its register is
// not changed. The trips (iterations) do not overlap; see [Builder.Pipeline] for a loop whose trips do.
func (b *Builder) Loop(count Reg, body func()) { b.countDown(b.Copy(count), body) }

// Times is like Loop, for a count that is known now and may be 0.
func (b *Builder) Times(n int, body func()) {
	if n == 1 {
		body()
	} else if n > 1 {
		b.countDown(b.counter(n), body)
	}
}

// counter returns a new register that holds n.
func (b *Builder) counter(n int) Reg {
	if n < ilaLimit {
		return b.Ila(n)
	}
	high, low := halfwords(uint32(n))
	return b.Iohl(b.Ilhu(high), low)
}

// countDown emits a loop that runs body and decrements the register left, until that register is zero.
func (b *Builder) countDown(left Reg, body func()) {
	top := new(Label)
	b.Place(top)
	// The decrement comes first, so that its result is ready long before the branch.
	b.To(left).emit(inst{op: isa.Ai, ra: left, imm: -1, urgent: true})
	body()
	b.Brnz(left, top)
}

// Call emits a call of another routine, and returns the register that holds the callee's result. The callee's code is
// appended to this routine's. Each argument is passed as a whole 16-byte register.
func (b *Builder) Call(callee *Routine, args ...Reg) Reg {
	at := here()
	// After a failure, any register will do as the result, so that building can go on.
	if callee.err != nil {
		b.err = cmp.Or(b.err, callee.err)
		return b.link
	}
	if len(args) != len(callee.Shapes) {
		b.fail(at, "%s takes %d arguments, not %d", callee.Name, len(callee.Shapes), len(args))
		return b.link
	}
	if callee.registers == 0 {
		b.fail(at, "%s was not made by Build, so the registers that it writes are not known", callee.Name)
	}
	fresh := b.To(0)
	for i, arg := range args {
		fresh.pin(b.newReg(at, firstArg+i), arg)
	}
	// The later passes do not look inside the callee, so the branch is recorded as the instruction that writes the
	// result.
	result := b.newReg(at, firstArg)
	b.To(result).emit(inst{op: isa.Brsl, callee: callee, clobbers: callee.registers})
	b.current().likely = true
	b.Fence()
	return b.emit(inst{op: isa.Ori, ra: result, pinned: true})
}

// finish adds the return, and checks what can only be checked at the end.
func (b *Builder) finish() {
	last := b.current()
	endsWithResult := len(last.insts) > 0 && last.insts[len(last.insts)-1].result() == b.result
	if b.result != 0 && !endsWithResult {
		b.fail(b.registers[b.result].site,
			"Result must come once, at the very end; keep the value in a register until then")
	}
	b.emit(inst{op: isa.Bi, ra: b.link})
	last.likely = true
	for _, block := range b.blocks {
		br := block.branch()
		if br != nil && br.target != nil && !br.target.placed {
			b.fail(br.site, "this branch's label is never placed")
		}
	}
}

// prepareEntry completes the entry block, which loads the constants. In a routine that calls others, the entry block
// must also move the return address and the arguments out of the registers that a call overwrites. In a leaf routine,
// the entry block is merged into the next block, so that the constants are scheduled among the first instructions.
func (p *program) prepareEntry() {
	entry := p.blocks[0]
	first := p.blocks[1] // compile made this block, so no branch leads to it
	if len(p.callees()) == 0 {
		first.insts = append(entry.insts, first.insts...)
		entry.insts = nil
		return
	}
	var moves []inst
	for _, r := range append([]Reg{p.link}, p.args...) {
		at := p.registers[r].site
		incoming := p.newReg(at, p.registers[r].fixed)
		p.registers[r].fixed = anyRegister
		moves = append(moves, inst{op: isa.Ori, rt: r, ra: incoming, pinned: true, site: at})
	}
	entry.insts = append(moves, entry.insts...)
}

// callees lists the routines that the program calls, each once.
func (p *program) callees() []*Routine {
	var list []*Routine
	for _, block := range p.blocks {
		br := block.branch()
		if br != nil && br.callee != nil && !slices.Contains(list, br.callee) {
			list = append(list, br.callee)
		}
	}
	return list
}
