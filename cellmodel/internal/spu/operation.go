package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// An operation computes register t from up to three others, and for some instructions from t's old value. Any of the
// four may be the same register.
type operation func(t, a, b, c *Quad)

// opTableSize is the length of a table that is indexed by an isa.Op. It covers every value of that byte, so a look-up
// needs no bounds check.
const opTableSize = 1 << 8

// operations is indexed by the Meaning of a step whose Flow is Compute.
var operations = func() (table [opTableSize]operation) {
	nothing := func(_, _, _, _ *Quad) {}
	table[isa.Nop] = nothing
	table[isa.Lnop] = nothing
	for _, group := range []map[isa.Op]operation{integer, permute, single, double} {
		for op, f := range group {
			table[op] = f
		}
	}
	return table
}()

// Evaluate returns what a computation leaves in operand t, given its operands' contents. The op is a Step's Meaning.
func Evaluate(op isa.Op, t, a, b, c Quad) Quad {
	q := [...]Quad{t, a, b, c} // the operands escape to the heap, and an array takes only one allocation
	operations[op](&q[0], &q[1], &q[2], &q[3])
	return q[0]
}

// An immediateForm describes an instruction with an immediate: it is equivalent to the operation for meaning, with
// constant(imm) as operand b. Where the SPU has no such instruction on registers, meaning is itself an instruction
// with an immediate, whose operation reads it from b. The operation for il, for example, copies b.
type immediateForm struct {
	meaning  isa.Op
	constant func(imm int32) Quad
}

// These functions make an immediateForm's constant by repeating the immediate in every lane of some width.

func inBytes(imm int32) Quad       { return Splat(uint32(uint8(imm)) * 0x01010101) }
func inHalves(imm int32) Quad      { return Splat(uint32(uint16(imm)) * 0x00010001) }
func inWords(imm int32) Quad       { return Splat(uint32(imm)) }
func inUpperHalves(imm int32) Quad { return Splat(uint32(imm) << 16) }

// asByteMask expands each of the immediate's 16 bits to a byte of all ones or all zeros.
func asByteMask(imm int32) (q Quad) {
	expand(q.bytes()[:], uint32(imm))
	return q
}

// immediateForms is indexed by Op. The element is zero for an instruction that has no such form.
var immediateForms = [opTableSize]immediateForm{
	// Loads of a constant.
	isa.Il:    {isa.Il, inWords},
	isa.Ila:   {isa.Il, inWords},
	isa.Ilh:   {isa.Il, inHalves},
	isa.Ilhu:  {isa.Il, inUpperHalves},
	isa.Fsmbi: {isa.Il, asByteMask},
	isa.Iohl:  {isa.Or, inWords}, // the decoder uses the target register as the first source too

	// Shuffle patterns that insert a scalar into a quadword.
	isa.Cbd: {isa.Cbx, inWords},
	isa.Chd: {isa.Chx, inWords},
	isa.Cwd: {isa.Cwx, inWords},
	isa.Cdd: {isa.Cdx, inWords},

	// Integer arithmetic.
	isa.Ahi:   {isa.Ah, inHalves},
	isa.Ai:    {isa.A, inWords},
	isa.Sfhi:  {isa.Sfh, inHalves},
	isa.Sfi:   {isa.Sf, inWords},
	isa.Mpyi:  {isa.Mpy, inWords},
	isa.Mpyui: {isa.Mpyu, inWords},

	// Bitwise logic.
	isa.Andbi: {isa.And, inBytes},
	isa.Andhi: {isa.And, inHalves},
	isa.Andi:  {isa.And, inWords},
	isa.Orbi:  {isa.Or, inBytes},
	isa.Orhi:  {isa.Or, inHalves},
	isa.Ori:   {isa.Or, inWords},
	isa.Xorbi: {isa.Xor, inBytes},
	isa.Xorhi: {isa.Xor, inHalves},
	isa.Xori:  {isa.Xor, inWords},

	// Comparisons.
	isa.Ceqbi:  {isa.Ceqb, inBytes},
	isa.Ceqhi:  {isa.Ceqh, inHalves},
	isa.Ceqi:   {isa.Ceq, inWords},
	isa.Cgtbi:  {isa.Cgtb, inBytes},
	isa.Cgthi:  {isa.Cgth, inHalves},
	isa.Cgti:   {isa.Cgt, inWords},
	isa.Clgtbi: {isa.Clgtb, inBytes},
	isa.Clgthi: {isa.Clgth, inHalves},
	isa.Clgti:  {isa.Clgt, inWords},

	// Shifts and rotations.
	isa.Shlhi:    {isa.Shlh, inHalves},
	isa.Shli:     {isa.Shl, inWords},
	isa.Rothi:    {isa.Roth, inHalves},
	isa.Roti:     {isa.Rot, inWords},
	isa.Rothmi:   {isa.Rothm, inHalves},
	isa.Rotmi:    {isa.Rotm, inWords},
	isa.Rotmahi:  {isa.Rotmah, inHalves},
	isa.Rotmai:   {isa.Rotma, inWords},
	isa.Shlqbii:  {isa.Shlqbi, inWords},
	isa.Shlqbyi:  {isa.Shlqby, inWords},
	isa.Rotqbii:  {isa.Rotqbi, inWords},
	isa.Rotqbyi:  {isa.Rotqby, inWords},
	isa.Rotqmbii: {isa.Rotqmbi, inWords},
	isa.Rotqmbyi: {isa.Rotqmby, inWords},

	// Conversions between integers and floats, and the test for special doubles.
	isa.Csflt: {isa.Csflt, inWords},
	isa.Cuflt: {isa.Cuflt, inWords},
	isa.Cflts: {isa.Cflts, inWords},
	isa.Cfltu: {isa.Cfltu, inWords},
	isa.Dftsv: {isa.Dftsv, inWords},

	// The load and the store with an offset, and conditional halts.
	isa.Lqd:   {isa.Lqx, inWords},
	isa.Stqd:  {isa.Stqx, inWords},
	isa.Heqi:  {isa.Heq, inWords},
	isa.Hgti:  {isa.Hgt, inWords},
	isa.Hlgti: {isa.Hlgt, inWords},
}
