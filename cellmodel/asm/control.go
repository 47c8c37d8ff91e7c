package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// A Label is a place to branch to, and the block of code that starts there.
type Label struct {
	insts   []inst   // in the author's order; only the last may branch
	bundles []bundle // in the order of issue
	placed  bool
	likely  bool // its branch is usually taken
	address int
}

// branch returns the instruction that ends the block, if it is a branch.
func (l *Label) branch() *inst {
	if n := len(l.insts); n > 0 && l.insts[n-1].form().Branches() {
		return &l.insts[n-1]
	}
	return nil
}

// Place puts a label, made by new(Label), at the next instruction.
func (b *Builder) Place(l *Label) {
	if l.placed {
		b.fail(here(), "a label is placed twice")
		return
	}
	l.placed, b.blocks = true, append(b.blocks, l)
}

// Fence keeps the scheduler from moving instructions across this point.
func (b *Builder) Fence() { b.Place(new(Label)) }

// endBlock emits a branch. One that goes back, or always goes, is hinted.
func (b *Builder) endBlock(in inst) {
	b.emit(in)
	b.blocks[len(b.blocks)-1].likely = in.form().Flow == isa.Jump || in.target.placed
	b.Fence()
}

// Br branches to a label.
func (b *Builder) Br(to *Label) { b.endBlock(inst{op: isa.Br, target: to}) }

// Brz branches if the preferred word of r is zero.
func (b *Builder) Brz(r Reg, to *Label) { b.endBlock(inst{op: isa.Brz, rt: r, target: to}) }

// Brnz branches if the preferred word of r is not zero.
func (b *Builder) Brnz(r Reg, to *Label) { b.endBlock(inst{op: isa.Brnz, rt: r, target: to}) }

// If runs body when the preferred word of condition is not zero. Skipping it
// costs a branch miss.
func (b *Builder) If(condition Reg, body func()) {
	end := new(Label)
	b.Brz(condition, end)
	body()
	b.Place(end)
}

// Loop runs body the number of times in count, which must be at least 1 and is
// left as it is. Trips do not overlap; see [Builder.Pipeline] for that.
func (b *Builder) Loop(count Reg, body func()) { b.countDown(b.Copy(count), body) }

// Times is like Loop, for a count that is known now and may be 0.
func (b *Builder) Times(n int, body func()) {
	if n == 1 {
		body()
	} else if n > 1 {
		b.countDown(b.counter(n), body)
	}
}

func (b *Builder) counter(n int) Reg {
	if n < 1<<18 {
		return b.Ila(n)
	}
	return b.Iohl(b.Ilhu(n>>16), n&0xffff)
}

func (b *Builder) countDown(left Reg, body func()) {
	top := new(Label)
	b.Place(top)
	b.To(left).emit(inst{op: isa.Ai, ra: left, imm: -1, urgent: true})
	body()
	b.Brnz(left, top)
}

// Call calls another routine, whose code becomes part of this one, and returns
// its result. The arguments are whole registers.
func (b *Builder) Call(callee *Routine, args ...Reg) Reg {
	at := here()
	if callee.err != nil || len(args) != len(callee.Shapes) {
		if b.err == nil {
			b.err = callee.err
		}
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
	// The branch stands for the callee too, so it writes the result.
	result := b.newReg(at, firstArg)
	b.To(result).emit(inst{op: isa.Brsl, callee: callee})
	b.blocks[len(b.blocks)-1].likely = true
	b.Fence()
	return b.emit(inst{op: isa.Ori, ra: result, pinned: true})
}

// finish adds the return. In a routine that calls others, it also moves the
// incoming registers out of their way.
func (b *Builder) finish() {
	if last := b.blocks[len(b.blocks)-1].insts; b.result != 0 && (len(last) == 0 || last[len(last)-1].result() != b.result) {
		b.fail(b.registers[b.result].site, "Result must come once, at the very end; keep the value in a register until then")
	}
	b.emit(inst{op: isa.Bi, ra: b.link})
	b.blocks[len(b.blocks)-1].likely = true
	var moves []inst
	if len(b.callees()) > 0 {
		for _, r := range append([]Reg{b.link}, b.args...) {
			incoming := b.newReg(b.registers[r].site, b.registers[r].fixed)
			b.registers[r].fixed = -1
			moves = append(moves, inst{op: isa.Ori, rt: r, ra: incoming, pinned: true, site: b.registers[r].site})
		}
	}
	b.blocks[0].insts = append(moves, b.blocks[0].insts...)
	for _, block := range b.blocks {
		if br := block.branch(); br != nil && br.target != nil && !br.target.placed {
			b.fail(br.site, "this branch's label is never placed")
		}
	}
}

// callees lists the routines that the program calls, each once.
func (p *program) callees() (list []*Routine) {
	seen := map[*Routine]bool{}
	for _, block := range p.blocks {
		if br := block.branch(); br != nil && br.callee != nil && !seen[br.callee] {
			seen[br.callee], list = true, append(list, br.callee)
		}
	}
	return list
}
