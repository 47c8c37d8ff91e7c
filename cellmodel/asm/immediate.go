package asm

import "github.com/cellbench/cellbench/cellmodel/isa"

// ilaLimit is an exclusive upper bound on the unsigned 18-bit immediate of ila (immediate load address).
const ilaLimit = 1 << 18

// fitsImmediate reports whether n fits the immediate of ai (add immediate).
func fitsImmediate(n int) bool { return isa.FitsSigned(n, isa.ImmediateLimit) }

// fitsDisplacement reports whether n bytes are within the displacement range of lqd and stqd, which load and store a
// quadword.
func fitsDisplacement(n int) bool { return isa.FitsSigned(n, isa.DisplacementLimit) }

// halfwords returns the two halves of a word, as the immediates of ilhu, which loads the upper half, and iohl, which
// ORs in the lower half.
func halfwords(word uint32) (high, low int) { return int(word >> 16), int(word & 0xffff) }

// addConstant returns code that sets dst to src + n. Only its last instruction reads src or writes dst.
func (p *program) addConstant(dst, src Reg, n int, at *site) []inst {
	if fitsImmediate(n) {
		return []inst{{op: isa.Ai, rt: dst, ra: src, imm: n, site: at}}
	}
	addend := p.newReg(at, anyRegister)
	add := inst{op: isa.A, rt: dst, ra: src, rb: addend, site: at}
	return append(loadWord(addend, uint32(n), at), add)
}
