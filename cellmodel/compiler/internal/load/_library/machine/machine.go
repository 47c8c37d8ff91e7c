// Package machine gives the compiler's library the operations that Go cannot express. Its functions have no bodies: the
// compiler replaces each call with instructions.
package machine

// A Quad is the contents of a register: a quadword of 16 bytes.
type Quad [16]byte

// Word executes the SPU instruction that mnemonic names, and returns its result. The mnemonic must be a constant. The
// registers that the instruction reads are a, b and c, in order; it ignores any that it does not need. Each operand,
// and the result, is the first four bytes of a register.
func Word(mnemonic string, a, b, c uint32) uint32

// Wide is like Word, for whole registers.
func Wide(mnemonic string, a, b, c Quad) Quad

// Preferred returns a register with a word in its preferred slot, which is its first four bytes.
func Preferred(x uint32) Quad

// Load returns the aligned quadword that contains address.
func Load(address uint32) Quad

// Store writes q to the aligned quadword that contains address.
func Store(address uint32, q Quad)

// Write asks the PPE, the Cell's PowerPC core, to write text to standard output.
func Write(text []byte)

// Expect returns condition, and tells the compiler that it usually equals expected, which must be a constant.
func Expect(condition, expected bool) bool

// These are as in package math.

func Float32bits(f float32) uint32
func Float32frombits(b uint32) float32
func Float64bits(f float64) uint64
func Float64frombits(b uint64) float64
func FMA(x, y, z float64) float64
