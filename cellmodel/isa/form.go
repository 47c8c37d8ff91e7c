package isa

import "math"

// An Operand is one position in an instruction's assembly syntax.
type Operand uint8

const (
	RT Operand = iota // the target register; a store or a conditional branch reads it instead
	RA                // RA, RB and RC are the source registers
	RB
	RC
	Base    // RA, in parentheses after a displacement
	FalseRT // an RT that is encoded but unused, and optional in assembly
	FalseRA // an RA that is encoded but unused, and optional in assembly

	// The remaining operands are immediates. A digit in a name is the width in bits.
	I7       // signed; rotates and shifts use only its low bits
	I10      // signed
	I16      // signed
	U16      // a bit pattern, which may be written signed
	U18      // unsigned
	ToInt    // power-of-two scale of a conversion to integer
	FromInt  // power-of-two scale of a conversion from integer
	Disp     // signed byte displacement, a multiple of 16
	Absolute // local-store address, a multiple of 4; see SignExtend
	Relative // byte distance from the instruction, a multiple of 4
	Channel  // channel number
	Special  // special-purpose register number
	Signal   // 14-bit stop code
	Hinted   // byte distance to the hinted branch; held in Inst.Hinted
)

// IsRegister reports whether the operand names a general register.
func (o Operand) IsRegister() bool { return o <= FalseRA }

// A field says where an immediate lies and how it is scaled.
type field struct {
	shift, bits uint8 // the position of the field's lowest bit, and its width
	scale       uint8 // log2 of the unit
	min, max    int32 // the range of values, as written in assembly
	signed      bool  // decoding extends the sign
	bias        int32 // if not zero, the field holds bias - value
}

// fields describes the encoding of each immediate Operand. The two biases are the manual's.
//
// Some ranges hold more values than the field has, so that two values have the same encoding. An I7 or a U16 may be
// written signed or unsigned, and an Absolute or a Relative wraps round the local store.
var fields = [...]field{
	I7:       {shift: 14, bits: 7, min: -64, max: 127, signed: true},
	I10:      {shift: 14, bits: 10, min: -512, max: 511, signed: true},
	I16:      {shift: 7, bits: 16, min: math.MinInt16, max: math.MaxInt16, signed: true},
	U16:      {shift: 7, bits: 16, min: math.MinInt16, max: math.MaxUint16},
	U18:      {shift: 7, bits: 18, max: (1 << 18) - 1},
	ToInt:    {shift: 14, bits: 8, max: 127, bias: 173},
	FromInt:  {shift: 14, bits: 8, max: 127, bias: 155},
	Disp:     {shift: 14, bits: 10, scale: 4, min: -8192, max: 8176, signed: true},
	Absolute: {shift: 7, bits: 16, scale: 2, min: -Reach, max: LocalStore - InstSize},
	Relative: {shift: 7, bits: 16, scale: 2, min: -LocalStore + InstSize, max: LocalStore - InstSize, signed: true},
	Channel:  {shift: 7, bits: 7, max: 127},
	Special:  {shift: 7, bits: 7, max: 127},
	Signal:   {bits: 14, max: (1 << 14) - 1},
	Hinted:   {bits: 9, scale: 2, min: -1024, max: 1020, signed: true},
}

// Flow says what an instruction does besides computing a register.
type Flow uint8

const (
	Compute     Flow = iota // has no other effect
	Load                    // reads the local store
	Store                   // writes the local store
	Jump                    // always branches
	Conditional             // may branch
	Hint                    // tells the SPU where a later branch will go, so that it can prefetch the target
	System                  // channels, stops, halts, syncs and status registers
)

// A Form is an instruction's syntax, its encoding and its use of RT.
type Form struct {
	Operands          []Operand
	ReadsRT, WritesRT bool
	Flow              Flow

	opcodeBits uint8            // how many of the word's top 11 bits are the opcode's
	suffixes   map[Flags]string // the mnemonic's suffix for each feature bit that the form accepts
}

// Branches reports whether the instruction may change the flow of control.
func (f *Form) Branches() bool { return f.Flow == Jump || f.Flow == Conditional }

// reads reports whether an operand is a register that the instruction reads.
func (f *Form) reads(o Operand) bool {
	switch o {
	case RT:
		return f.ReadsRT
	case RA, RB, RC, Base:
		return true
	}
	return false
}

// A useOfRT says what an instruction does with register RT.
type useOfRT uint8

const (
	none    useOfRT = 0
	reads   useOfRT = 1
	writes  useOfRT = 2
	updates         = reads | writes
)

// form returns a Form whose opcode is opcodeBits wide.
func form(opcodeBits uint8, rt useOfRT, flow Flow, operands ...Operand) *Form {
	return &Form{
		Operands:   operands,
		ReadsRT:    rt&reads != 0,
		WritesRT:   rt&writes != 0,
		Flow:       flow,
		opcodeBits: opcodeBits,
	}
}

// with sets the feature bits that f accepts, and returns f.
func (f *Form) with(suffixes map[Flags]string) *Form {
	f.suffixes = suffixes
	return f
}

// interrupts holds the suffixes with which an indirect branch enables or disables interrupts.
var interrupts = map[Flags]string{EnableInterrupts: "e", DisableInterrupts: "d"}

// The forms of the instructions. A capital at the end of a name gives the addressing mode:
//
//	D  a register plus a displacement
//	X  the sum of two registers
//	A  an absolute address
//	R  an address relative to the instruction
//	I  indirect: the address is in a register
//
// The exceptions are haltR and haltI, which compare with a register and with an immediate.
var (
	unary      = form(11, writes, Compute, RT, RA)
	binary     = form(11, writes, Compute, RT, RA, RB)
	accumulate = form(11, updates, Compute, RT, RA, RB)
	ternary    = form(4, writes, Compute, RT, RA, RB, RC)
	imm7       = form(11, writes, Compute, RT, RA, I7)
	imm10      = form(8, writes, Compute, RT, RA, I10)
	toInt      = form(10, writes, Compute, RT, RA, ToInt)
	fromInt    = form(10, writes, Compute, RT, RA, FromInt)
	signed16   = form(9, writes, Compute, RT, I16)
	bits16     = form(9, writes, Compute, RT, U16)
	merge16    = form(9, updates, Compute, RT, U16)
	address18  = form(7, writes, Compute, RT, U18)
	insertion  = form(11, writes, Compute, RT, I7, Base)
	evenNop    = form(11, none, Compute, FalseRT)
	oddNop     = form(11, none, Compute)

	loadD  = form(8, writes, Load, RT, Disp, Base)
	loadX  = form(11, writes, Load, RT, RA, RB)
	loadA  = form(9, writes, Load, RT, Absolute)
	loadR  = form(9, writes, Load, RT, Relative)
	storeD = form(8, reads, Store, RT, Disp, Base)
	storeX = form(11, reads, Store, RT, RA, RB)
	storeA = form(9, reads, Store, RT, Absolute)
	storeR = form(9, reads, Store, RT, Relative)

	jumpR     = form(9, none, Jump, Relative)
	jumpA     = form(9, none, Jump, Absolute)
	jumpI     = form(11, none, Jump, RA).with(interrupts)
	resume    = form(11, none, Jump, FalseRA).with(interrupts)
	callR     = form(9, writes, Jump, RT, Relative)
	callA     = form(9, writes, Jump, RT, Absolute)
	callI     = form(11, writes, Jump, RT, RA).with(interrupts)
	callEvent = form(11, writes, Conditional, RT, RA).with(interrupts)
	branchR   = form(9, reads, Conditional, RT, Relative)
	branchI   = form(11, reads, Conditional, RT, RA).with(interrupts)
	hintI     = form(11, none, Hint, Hinted, RA).with(map[Flags]string{Prefetch: "p"})
	hintA     = form(7, none, Hint, Hinted, Absolute)
	hintR     = form(7, none, Hint, Hinted, Relative)

	haltR        = form(11, none, System, FalseRT, RA, RB)
	haltI        = form(8, none, System, FalseRT, RA, I10)
	stop         = form(11, none, System, Signal)
	stopAfter    = form(11, reads, System, RT, RA, RB)
	syncCode     = form(11, none, System).with(map[Flags]string{Prefetch: "c"})
	syncData     = form(11, none, System)
	readStatus   = form(11, writes, System, RT)
	writeStatus  = form(11, none, System, FalseRT, RA)
	readSpecial  = form(11, writes, System, RT, Special)
	writeSpecial = form(11, reads, System, Special, RT)
	readChannel  = form(11, writes, System, RT, Channel)
	writeChannel = form(11, reads, System, Channel, RT)
)
