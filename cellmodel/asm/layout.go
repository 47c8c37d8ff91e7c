package asm

import (
	"encoding/binary"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// A layout is a program's instructions at their addresses.
type layout struct {
	*program
	code     []*inst          // code[i] is at address i*isa.InstSize
	origin   int              // a function's address in its module; all other addresses here count from the origin
	branches map[*Label]int   // the address of each block's last instruction
	poolAt   int              // the address of the literal pool
	calleeAt map[*Routine]int // the address of each routine that is called
}

// layOut puts the blocks one after another. The SPU can issue two instructions in a cycle, one to its even pipe and one
// to its odd pipe, but only if they start on an 8-byte boundary. So layOut aligns each such pair (a full bundle), and
// each block.
func (p *program) layOut() *layout {
	l := &layout{program: p, branches: map[*Label]int{}, calleeAt: map[*Routine]int{}}
	for _, block := range p.blocks {
		block.address = isa.InstSize * len(l.code)
		for _, b := range block.bundles {
			if b.full() {
				l.align()
			}
			l.add(b)
		}
		if block != p.current() { // no block follows the last
			l.align()
		}
		l.branches[block] = isa.InstSize * (len(l.code) - 1)
	}
	return l
}

// add appends a bundle's instructions. A library call becomes its stop, and the word of data after that.
func (l *layout) add(b bundle) {
	for _, in := range b {
		switch {
		case in == nil: // the pipe is idle
		case in.isLibraryCall():
			stop := &inst{op: isa.Stop, imm: in.imm, site: in.site}
			word := &inst{op: dataWord, imm: in.service << abi.RequestAddressBits, symbol: in.symbol, site: in.site}
			l.code = append(l.code, stop, word)
		default:
			l.code = append(l.code, in)
		}
	}
}

// align pads the code to an 8-byte boundary. After an ordinary instruction, the padding is a no-op for the pipe that
// it leaves idle (nop for the even pipe, lnop for the odd), so the two issue together and the padding takes no time.
// A single-issue chip gets no padding.
func (l *layout) align() {
	n := len(l.code)
	aligned := n%2 == 0 // an instruction has 4 bytes
	if aligned || l.timing.SingleIssue {
		return
	}
	last := l.code[n-1]
	switch {
	case last.isData(): // the word of data must stay right after its stop, so the nop goes before both
		l.code = slices.Insert(l.code, n-2, &inst{op: isa.Nop, site: last.site})
	case last.pipe() == oddPipe: // the even instruction of a pair comes first
		l.code = slices.Insert(l.code, n-1, &inst{op: isa.Nop, site: last.site})
	default:
		l.code = append(l.code, &inst{op: isa.Lnop, site: last.site})
	}
}

// size is the length of the code in bytes, rounded up to whole quadwords.
func (l *layout) size() int { return roundToQuadword(isa.InstSize * len(l.code)) }

// assemble returns the routine: its code, then its constants, then the routines that it calls.
func (p *program) assemble() *Routine {
	l := p.layOut()
	l.poolAt = l.size()
	argumentsEnd := abi.FirstArgument + max(len(p.args), 1) // with room for a result
	r := &Routine{
		Name:         p.name,
		Code:         make([]byte, l.poolAt),
		Shapes:       p.shapes,
		Instructions: len(l.code),
		registers:    max(p.registersWritten(), argumentsEnd),
	}
	for _, constant := range p.pool {
		r.Code = append(r.Code, constant[:]...)
	}
	r.Lines = make([]Position, len(r.Code)/isa.InstSize)
	for _, callee := range p.callees() {
		l.calleeAt[callee] = len(r.Code)
		r.Code = append(r.Code, callee.Code...)
		r.Lines = append(r.Lines, callee.Lines...)
		r.Instructions += callee.Instructions
	}
	l.encode(r.Code, r.Lines)
	return r
}

// registersWritten returns one more than the highest real register that the program or its callees write.
func (p *program) registersWritten() int {
	n := int(slices.Max(p.assigned)) + 1
	for in := range p.insts {
		n = max(n, in.clobbers)
	}
	return n
}

// encode writes each machine word to code, and each instruction's source line to lines. A word of data has no line.
func (l *layout) encode(code []byte, lines []Position) {
	for i, in := range l.code {
		pc := i * isa.InstSize
		binary.BigEndian.PutUint32(code[pc:], l.machineWord(in, pc))
	}
	positions := map[site]Position{} // a cache, since resolving a Go call stack to a line is slow
	for i, in := range l.code {
		if in.isData() || in.site == nil {
			continue
		}
		line, known := positions[*in.site]
		if !known {
			line = in.site.position()
			positions[*in.site] = line
		}
		lines[i] = line
	}
}

// machineWord encodes the instruction, or the word of data, at pc. It fails the program if an operand does not fit.
func (l *layout) machineWord(in *inst, pc int) uint32 {
	if in.isData() {
		return uint32(in.imm + in.symbol.address)
	}
	word, err := l.resolve(in, pc).Encode()
	if err != nil {
		l.fail(in.site, "%v", err)
	}
	return word
}

// resolve returns the instruction at pc with real registers and addresses. Every address is relative to pc, except that
// of an ila, which counts from the start of the module until loading relocates it.
func (l *layout) resolve(in *inst, pc int) isa.Inst {
	out := isa.Inst{
		Op:  in.op,
		RT:  l.assigned[in.rt],
		RA:  l.assigned[in.ra],
		RB:  l.assigned[in.rb],
		RC:  l.assigned[in.rc],
		Imm: int32(in.imm),
	}
	switch {
	case in.target != nil:
		out.Imm = int32(in.target.address - pc)
	case in.callee != nil:
		out.RT = abi.LinkRegister // in.rt stands for the callee's result, but the call itself writes the return address
		out.Imm = int32(l.calleeAt[in.callee] - pc)
	case in.symbol != nil && in.op == isa.Ila:
		out.Imm += int32(in.symbol.address)
	case in.symbol != nil:
		out.Imm += int32(in.symbol.address - l.origin - pc)
	case in.op == isa.Lqr:
		out.Imm = int32(l.poolAt + isa.Quadword*in.imm - pc) // imm is an index in the pool
	case int(out.Imm) != in.imm: // the conversion to int32 lost bits, which Encode could not notice
		l.fail(in.site, "%v: %d does not fit", in.op, in.imm)
	}
	if in.hinted != nil {
		out.Hinted = int32(l.branches[in.hinted] - pc)
	}
	return out
}

func roundToQuadword(bytes int) int { return round.Up(bytes, isa.Quadword) }
