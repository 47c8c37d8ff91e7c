// Package machine is what the compiler's library needs and Go cannot say. The compiler knows each of its functions.
package machine

// A Quad is a register.
type Quad [16]byte

// Word returns the result of the instruction with a constant mnemonic, on as many of the words as it reads.
func Word(mnemonic string, a, b, c uint32) uint32

// Wide is like Word, for whole registers.
func Wide(mnemonic string, a, b, c Quad) Quad

// Preferred returns a register with a word in its preferred slot, which is its first four bytes.
func Preferred(x uint32) Quad

// Load returns the quadword that holds an address.
func Load(address uint32) Quad

// Store replaces the quadword that holds an address.
func Store(address uint32, q Quad)

// Write asks the PPE to print some bytes.
func Write(text []byte)

// Expect returns a condition that usually has a constant value.
func Expect(condition, expected bool) bool

// These are as in package math.

func Float32bits(f float32) uint32
func Float32frombits(b uint32) float32
func Float64bits(f float64) uint64
func Float64frombits(b uint64) float64
func FMA(x, y, z float64) float64
