package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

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
// gets a hint: an instruction that makes the SPU fetch the branch's target early.
func (b *Builder) endBlock(in inst) {
	b.emit(in)
	backward := in.target.placed
	b.current().likely = backward || in.form().Flow == isa.Jump
	b.Fence()
}

// Br branches to a label.
func (b *Builder) Br(to *Label) { b.endBlock(inst{op: isa.Br, target: to}) }

// Brz branches if the preferred word of r, which is its first four bytes, is zero.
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

// counter returns a new register that holds n. Unlike a constant from Word, it may be written.
func (b *Builder) counter(n int) Reg {
	at := here()
	left := b.newReg(at, anyRegister)
	for _, in := range loadWord(left, uint32(n), at) {
		b.To(left).emit(in)
	}
	return left
}

// countDown emits a loop that runs body and decrements the given counter, until the counter is zero.
func (b *Builder) countDown(left Reg, body func()) {
	top := new(Label)
	b.Place(top)
	// The decrement comes first, so that its result is ready long before the branch.
	b.To(left).emit(inst{op: isa.Ai, ra: left, imm: -1, urgent: true})
	body()
	b.Brnz(left, top)
}

// finish adds the return, and checks what can only be checked at the end.
func (b *Builder) finish() {
	last := b.current()
	endsWithResult := len(last.insts) > 0 && last.insts[len(last.insts)-1].result() == b.result
	if b.result != noReg && !endsWithResult {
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
