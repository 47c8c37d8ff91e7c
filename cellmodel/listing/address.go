package listing

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/internal/round"
)

// A symbolic is the value of a register's first word, where addresses are kept, expressed as an unknown plus a
// constant. The same computation on equal symbolics gives equal symbolics, so addresses can be compared without running
// the code.
type symbolic struct {
	unknown int32 // identifies the unknown, or is noUnknown
	offset  int32
}

// noUnknown marks a symbolic that is just its constant.
const noUnknown = 0

// quadword rounds an address down, as loads and stores do. The unknown is taken to be a multiple of 16.
func (s symbolic) quadword() symbolic {
	return symbolic{unknown: s.unknown, offset: round.AlignDown(s.offset, isa.Quadword)}
}

// A derivation says how an unknown was computed.
type derivation struct {
	op      int32                    // an isa.Op, widened so that the struct has no padding and is quick to hash
	imm     symbolic                 // the immediate operand
	sources [isa.MaxSources]symbolic // the values of the registers read, padded with zeros
}

// A symbolicCore executes a path symbolically, to find which loads and stores use the same address.
type symbolicCore struct {
	image    *object.Image
	reg      [isa.NumRegs]symbolic
	derived  map[derivation]int32 // the unknown that stands for each computation seen so far
	outside  map[string]symbolic  // an unknown for each operand that refers to a symbol in another file
	unknowns int32                // the number of unknowns created so far
	// memory holds the value that was last loaded from or stored to each quadword. Addresses with different unknowns
	// are assumed not to overlap.
	memory map[symbolic]symbolic
}

// newSymbolicCore returns a core whose registers are all unknown. The number of instructions to be executed is only a
// hint for allocation.
func newSymbolicCore(image *object.Image, instructions int) *symbolicCore {
	c := &symbolicCore{
		image:   image,
		derived: make(map[derivation]int32, instructions),
		outside: map[string]symbolic{},
		memory:  map[symbolic]symbolic{},
	}
	for i := range c.reg {
		c.reg[i] = c.fresh()
	}
	return c
}

// fresh returns an unknown that equals no other.
func (c *symbolicCore) fresh() symbolic {
	c.unknowns++
	return symbolic{unknown: c.unknowns}
}

// derive returns the unknown that stands for the computation d. Equal derivations get the same unknown.
func (c *symbolicCore) derive(d derivation) symbolic {
	unknown, seen := c.derived[d]
	if !seen {
		unknown = c.fresh().unknown
		c.derived[d] = unknown
	}
	return symbolic{unknown: unknown}
}

// add returns x + y. The result does not depend on the order of the terms.
func (c *symbolicCore) add(x, y symbolic) symbolic {
	lower, higher := min(x.unknown, y.unknown), max(x.unknown, y.unknown)
	sum := symbolic{unknown: higher} // adding a constant keeps the other term's unknown
	if lower != noUnknown {
		terms := [isa.MaxSources]symbolic{{unknown: lower}, {unknown: higher}}
		sum = c.derive(derivation{op: int32(isa.A), sources: terms})
	}
	sum.offset = x.offset + y.offset
	return sum
}

// immediate returns the number or the address in the instruction at pc.
func (c *symbolicCore) immediate(in isa.Inst, pc int) symbolic {
	operand := c.image.Outside[pc]
	if operand != "" {
		if _, seen := c.outside[operand]; !seen {
			c.outside[operand] = c.fresh()
		}
		return c.outside[operand]
	}
	target, hasTarget := object.Target(in, pc)
	if hasTarget {
		return symbolic{offset: int32(target)}
	}
	return symbolic{offset: in.Imm}
}

// address returns the address that a load or a store computes.
func (c *symbolicCore) address(in isa.Inst, pc int) symbolic {
	address := c.immediate(in, pc)
	switch in.Op {
	case isa.Lqd, isa.Stqd: // a register plus a displacement
		address = c.add(c.reg[in.RA], address)
	case isa.Lqx, isa.Stqx: // the sum of two registers
		address = c.add(c.reg[in.RA], c.reg[in.RB])
	}
	return address
}

// load returns the value of a quadword of memory. One that the path has not used before holds a new unknown.
func (c *symbolicCore) load(quadword symbolic) symbolic {
	value, known := c.memory[quadword]
	if !known {
		value = c.fresh()
		c.memory[quadword] = value
	}
	return value
}

// execute carries out the instruction at pc. For a load or a store, it returns the address.
func (c *symbolicCore) execute(in isa.Inst, pc int) (address symbolic) {
	switch {
	case flow(in) == isa.Store:
		address = c.address(in, pc)
		c.memory[address.quadword()] = c.reg[in.RT]
	case flow(in) == isa.Load:
		address = c.address(in, pc)
		c.reg[in.RT] = c.load(address.quadword())
	case !in.Op.Info().Form.WritesRT: // the instruction writes no register
	case flow(in) == isa.Compute:
		c.reg[in.RT] = c.compute(in, pc)
	default: // such as a channel read, which may give a new value each time
		c.reg[in.RT] = c.fresh()
	}
	return address
}

// compute returns the result of an instruction that only computes a register.
func (c *symbolicCore) compute(in isa.Inst, pc int) symbolic {
	switch in.Op {
	case isa.Il, isa.Ila: // load an immediate
		return c.immediate(in, pc)
	case isa.Ai: // add an immediate
		return c.add(c.reg[in.RA], c.immediate(in, pc))
	case isa.A: // add two registers
		return c.add(c.reg[in.RA], c.reg[in.RB])
	case isa.Ori, isa.Shlqbyi, isa.Rotqbyi:
		if in.Imm == 0 { // an or, shift or rotation by zero is a move
			return c.reg[in.RA]
		}
	}
	d := derivation{op: int32(in.Op), imm: c.immediate(in, pc)}
	var buffer [isa.MaxSources]uint8
	for i, source := range in.Sources(buffer[:0]) {
		d.sources[i] = c.reg[source]
	}
	return c.derive(d)
}
