package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A frame is a function's stack frame. From the stack pointer, $1, upwards it holds the spill slots and then the local
// variables.
type frame struct {
	module *Module
	slots  map[Reg]spillSlot // the slot of each register that is spilled, or saved across a call
	locals int               // the size of the local variables, in bytes
	start  *site             // the function's first line, to which the prologue is attributed

	entry       bool // the function is called from outside the module
	mayRecurse  bool // the function makes an indirect call, or calls a function that is not yet defined
	calleeDepth int  // the greatest depth, in bytes, of the already defined functions that it calls
}

// A spillSlot is the index of a quadword in a frame's spill area. As an Access, it conflicts only with itself.
type spillSlot int

func (s spillSlot) Conflicts(later Access, _ bool) bool { return later == Access(s) }

func (s spillSlot) offset() int { return isa.Quadword * int(s) }

func (f *frame) spillBytes() int { return isa.Quadword * len(f.slots) }
func (f *frame) size() int       { return f.spillBytes() + f.locals }

// depth is the bytes of stack that a call of the function takes, its callees included. It leaves out indirect and
// recursive calls, whose depth is not known.
func (f *frame) depth() int { return f.size() + f.calleeDepth }

// realReg returns the virtual register that is fixed to a real register. A function has only one for each number.
func (p *program) realReg(number int) Reg {
	if p.reals[number] == noReg {
		p.reals[number] = p.newReg(nil, number)
	}
	return p.reals[number]
}

// slotAccess returns a load (lqd) or a store (stqd) that copies between r and the spill slot of the register spilled.
// It allocates that slot on first use.
func (p *program) slotAccess(op isa.Op, r, spilled Reg, at *site) inst {
	slot, ok := p.frame.slots[spilled]
	if !ok {
		slot = spillSlot(len(p.frame.slots))
		p.frame.slots[spilled] = slot
	}
	if !fitsDisplacement(slot.offset()) {
		p.fail(at, "too many values are live at once; keep some in an array, or split the function")
	}
	return inst{op: op, rt: r, ra: p.realReg(abi.StackRegister), imm: slot.offset(), access: slot, site: at}
}

// addFrame adds the code that makes the frame on entry, takes the addresses of locals, and frees the frame on return.
func (p *program) addFrame() {
	sp := p.realReg(abi.StackRegister)
	size := p.frame.size()
	prologue := p.prologue()
	for _, block := range p.blocks {
		// Go backwards, so that inserting code does not move the instructions that are still to be seen.
		for i := len(block.insts) - 1; i >= 0; i-- {
			in := block.insts[i]
			switch {
			case in.localAddress:
				offset := p.frame.spillBytes() + in.imm
				address := p.addConstant(in.rt, sp, offset, in.site)
				block.insts = slices.Replace(block.insts, i, i+1, address...)
			case in.op == isa.Bi && size > 0: // a return
				epilogue := p.addConstant(sp, sp, size, in.site)
				block.insts = slices.Insert(block.insts, i, epilogue...)
			}
		}
	}
	p.blocks[0].insts = append(prologue, p.blocks[0].insts...)
}

// prologue returns the code that makes the frame. In an entry of a module with its own stack, that code first sets the
// stack pointer. It ends with a check for stack overflow if the function may recurse, or if it is an entry that uses
// its caller's stack. The check is against Module.stackLimit, which leaves room for the deepest chain of calls that
// make no check of their own.
func (p *program) prologue() []inst {
	f := p.frame
	at := f.start
	sp := p.realReg(abi.StackRegister)
	usesStack := f.size() > 0 || p.makesCalls()
	entryUsesStack := f.entry && usesStack
	ownStack := f.module.StackSize > 0
	var code []inst
	if entryUsesStack && ownStack {
		code = append(code, inst{op: isa.Ila, rt: sp, symbol: &f.module.stackTop, site: at})
	}
	if f.size() > 0 {
		code = append(code, p.addConstant(sp, sp, -f.size(), at)...)
	}
	if f.mayRecurse || (entryUsesStack && !ownStack) {
		limit := p.newReg(at, anyRegister)
		code = append(code,
			inst{op: isa.Ila, rt: limit, symbol: &f.module.stackLimit, site: at},
			inst{op: isa.Hgt, ra: limit, rb: sp, fault: "stack overflow", site: at})
	}
	return code
}
