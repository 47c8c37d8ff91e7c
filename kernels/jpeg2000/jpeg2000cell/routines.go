package jpeg2000cell

import (
	"math"
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/colour"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Each direction's block coder is compiled once, with all its variants, which share much of their code.
var (
	encoders = sync.OnceValue(func() kit.Program {
		return compileCoder("QuantiseInts", "QuantiseFloats", "QuantiseIntsSIMD", "QuantiseFloatsSIMD",
			"EncodeReference", "EncodeSIMD", "EncodeUnrolled")
	})
	decoders = sync.OnceValue(func() kit.Program {
		return compileCoder("DequantiseInts", "DequantiseFloats", "DequantiseIntsSIMD", "DequantiseFloatsSIMD",
			"DecodeReference", "DecodeSIMD", "DecodeUnrolled")
	})
)

// compileCoder compiles the named functions of package coder, and those that both directions need.
func compileCoder(own ...string) kit.Program {
	names := slices.Concat(own, []string{"InitialiseReference", "InitialiseSIMD", "InitialiseUnrolled", "SetBlock"})
	return kit.Compile(coder.Source, compiler.Options{}, names...)
}

// colourRoutines returns the routines of package colour. Their times depend only on the lengths of their slices.
var colourRoutines = sync.OnceValue(func() kit.Program {
	// A slice is passed as two arguments, its address and its length. These are the positions of the lengths.
	twoLengths := []int{1, 3}
	threeLengths := []int{1, 3, 5}
	shapes := kit.Shapes{}
	for _, kind := range []string{"Ints", "Floats", "IntsSIMD", "FloatsSIMD"} {
		for _, verb := range []string{"Shift", "Unshift"} {
			shapes[verb+kind] = twoLengths
		}
		for _, verb := range []string{"Mix", "Unmix"} {
			shapes[verb+kind] = threeLengths
		}
	}
	return kit.CompileOblivious(colour.Source, compiler.Options{}, shapes)
})

// kind returns the suffix that selects the problem's routines for colours and for quantisation, such as "IntsSIMD".
func (p *problem) kind() string {
	kind := "Ints"
	if p.Irreversible {
		kind = "Floats"
	}
	if p.Variant() != "reference" {
		kind += "SIMD"
	}
	return kind
}

// A blockCoder is the routines of one variant and direction.
type blockCoder struct {
	initialise *asm.Routine // makes the coder's tables
	setBlock   *asm.Routine // takes the shape of the next block
	quantise   *asm.Routine // in decoding, the dequantiser
	passes     *asm.Routine // encodes or decodes the block's coding passes
}

// blockCoder returns the routines of the problem's variant and direction.
func (p *problem) blockCoder() blockCoder {
	suffix := kit.Suffix(p.Variant())
	program := encoders
	quantise, passes := "Quantise", "Encode"
	if !p.encodes {
		program = decoders
		quantise, passes = "Dequantise", "Decode"
	}
	r := program()
	return blockCoder{
		initialise: r["Initialise"+suffix],
		setBlock:   r["SetBlock"],
		quantise:   r[quantise+p.kind()],
		passes:     r[passes+suffix],
	}
}

// factor returns the number that a quantiser or a dequantiser multiplies by, in the form of that routine's argument:
// the bits of a float32 for the irreversible transform, and otherwise an integer.
func (p *problem) factor(v float32) int {
	if p.Irreversible {
		return int(math.Float32bits(v))
	}
	return int(v)
}
