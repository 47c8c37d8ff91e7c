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

	// The remaining operands are immediates. A number in a name is the width in bits.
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

// IsUnusedRegister reports whether the operand is a register that is encoded but has no effect. Assembly may omit it.
func (o Operand) IsUnusedRegister() bool { return o == FalseRT || o == FalseRA }

// A field says where an immediate lies and how it is scaled.
type field struct {
	shift, bits uint8 // the position of the field's lowest bit, and its width
	scale       uint8 // log2 of the unit
	min, max    int32 // the range of values, as written in assembly
	signed      bool  // decoding extends the sign
	bias        int32 // if not zero, the field holds bias - value
}

// fields describes the encoding of each immediate Operand. The two biases are from the instruction set's manual.
//
// Some ranges hold more values than the field has, so that two values have the same encoding. An I7 or a U16 may be
// written signed or unsigned, and an Absolute or a Relative wraps round the local store.
var fields = [...]field{
	I7:       {shift: 14, bits: 7, min: -64, max: 127, signed: true},
	I10:      {shift: 14, bits: 10, min: -ImmediateLimit, max: ImmediateLimit - 1, signed: true},
	I16:      {shift: 7, bits: 16, min: math.MinInt16, max: math.MaxInt16, signed: true},
	U16:      {shift: 7, bits: 16, min: math.MinInt16, max: math.MaxUint16},
	U18:      {shift: 7, bits: 18, max: (1 << 18) - 1},
	ToInt:    {shift: 14, bits: 8, max: 127, bias: 173},
	FromInt:  {shift: 14, bits: 8, max: 127, bias: 155},
	Disp:     {shift: 14, bits: 10, scale: 4, min: -DisplacementLimit, max: DisplacementLimit - Quadword, signed: true},
	Absolute: {shift: 7, bits: 16, scale: 2, min: -Reach, max: LocalStore - InstSize},
	Relative: {shift: 7, bits: 16, scale: 2, min: -LocalStore + InstSize, max: LocalStore - InstSize, signed: true},
	Channel:  {shift: 7, bits: 7, max: 127},
	Special:  {shift: 7, bits: 7, max: 127},
	Signal:   {bits: 14, max: (1 << 14) - 1},

	// A word holds this field in two separate parts. The entry describes them joined; see hintShift for their places.
	Hinted: {bits: 9, scale: 2, min: -(HintReach + 1) * InstSize, max: HintReach * InstSize, signed: true},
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

	opcodeBits uint8            // the width of the opcode, which takes the word's highest bits
	suffixes   map[Flags]string // the mnemonic's suffix for each flag that the form accepts
	flagMask   Flags            // all those flags together
}

// accepts reports whether the form can have the given flags: none, or one that it has a suffix for.
func (f *Form) accepts(flags Flags) bool { return flags == 0 || f.suffixes[flags] != "" }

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

// These are the widths in bits of the opcode, in each of the manual's instruction formats. A format's name lists what
// follows the opcode: RR has two source registers and RRR three, and RIn has an immediate of n bits. A form with other
// operands, such as a hint or a channel instruction, uses the format whose opcode has the right width.
const (
	rr   = 11
	rrr  = 4
	ri7  = 11
	ri8  = 10 // the conversions between integers and singles; the name is the GNU assembler's
	ri10 = 8
	ri16 = 9
	ri18 = 7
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

// with sets the flags that f accepts, and returns f.
func (f *Form) with(suffixes map[Flags]string) *Form {
	f.suffixes = suffixes
	for flag := range suffixes {
		f.flagMask |= flag
	}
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
var (
	unary      = form(rr, writes, Compute, RT, RA)
	binary     = form(rr, writes, Compute, RT, RA, RB)
	accumulate = form(rr, updates, Compute, RT, RA, RB)
	ternary    = form(rrr, writes, Compute, RT, RA, RB, RC)
	imm7       = form(ri7, writes, Compute, RT, RA, I7)
	imm10      = form(ri10, writes, Compute, RT, RA, I10)
	toInt      = form(ri8, writes, Compute, RT, RA, ToInt)
	fromInt    = form(ri8, writes, Compute, RT, RA, FromInt)
	signed16   = form(ri16, writes, Compute, RT, I16)
	bits16     = form(ri16, writes, Compute, RT, U16)
	merge16    = form(ri16, updates, Compute, RT, U16) // ORs the immediate into RT
	address18  = form(ri18, writes, Compute, RT, U18)
	insertion  = form(ri7, writes, Compute, RT, I7, Base) // makes a shuffle pattern that puts a scalar in a quadword
	evenNop    = form(rr, none, Compute, FalseRT)
	oddNop     = form(rr, none, Compute)

	loadD  = form(ri10, writes, Load, RT, Disp, Base)
	loadX  = form(rr, writes, Load, RT, RA, RB)
	loadA  = form(ri16, writes, Load, RT, Absolute)
	loadR  = form(ri16, writes, Load, RT, Relative)
	storeD = form(ri10, reads, Store, RT, Disp, Base)
	storeX = form(rr, reads, Store, RT, RA, RB)
	storeA = form(ri16, reads, Store, RT, Absolute)
	storeR = form(ri16, reads, Store, RT, Relative)

	jumpR     = form(ri16, none, Jump, Relative)
	jumpA     = form(ri16, none, Jump, Absolute)
	jumpI     = form(rr, none, Jump, RA).with(interrupts)
	resume    = form(rr, none, Jump, FalseRA).with(interrupts) // returns from an interrupt
	callR     = form(ri16, writes, Jump, RT, Relative)
	callA     = form(ri16, writes, Jump, RT, Absolute)
	callI     = form(rr, writes, Jump, RT, RA).with(interrupts)
	callEvent = form(rr, writes, Conditional, RT, RA).with(interrupts) // calls if an event is pending
	branchR   = form(ri16, reads, Conditional, RT, Relative)
	branchI   = form(rr, reads, Conditional, RT, RA).with(interrupts)
	hintI     = form(rr, none, Hint, Hinted, RA).with(map[Flags]string{Prefetch: "p"})
	hintA     = form(ri18, none, Hint, Hinted, Absolute)
	hintR     = form(ri18, none, Hint, Hinted, Relative)

	haltRegister = form(rr, none, System, FalseRT, RA, RB)    // compares RA with RB, and may halt
	haltImm      = form(ri10, none, System, FalseRT, RA, I10) // compares RA with an immediate
	stop         = form(rr, none, System, Signal)
	stopWithDeps = form(rr, reads, System, RT, RA, RB) // waits for its three registers, and then stops
	syncCode     = form(rr, none, System).with(map[Flags]string{channelSync: "c"})
	syncData     = form(rr, none, System)
	readStatus   = form(rr, writes, System, RT)
	writeStatus  = form(rr, none, System, FalseRT, RA)
	readSpecial  = form(rr, writes, System, RT, Special)
	writeSpecial = form(rr, reads, System, Special, RT)
	readChannel  = form(rr, writes, System, RT, Channel)
	writeChannel = form(rr, reads, System, Channel, RT)
)
