package kit

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// Sizes in bytes.
const (
	Word        = 4
	Double      = 8            // a float64
	Quadword    = isa.Quadword // a register, and the unit of loads, stores and most DMA
	ListElement = 8            // one entry of a DMA list
)

// Lanes is the number of words in a register.
const Lanes = Quadword / Word

// Pieces returns how many pieces of the given size are needed to cover length: length/size, rounded up. It makes
// [round.Pieces] available to kernels outside this module, which cannot import an internal package.
func Pieces(length, size int) int { return round.Pieces(length, size) }

// OddLines rounds bytes up to an odd multiple of the 128-byte line. Consecutive lines lie in different memory
// banks, so a matrix with such a row pitch has each column spread over all the banks, provided that their number is a
// power of two.
func OddLines(bytes int) int {
	odd := Pieces(bytes, cellmodel.Line) | 1
	return odd * cellmodel.Line
}
