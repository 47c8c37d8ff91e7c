package kit

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
)

// Sizes in bytes.
const (
	Word        = 4
	Quadword    = 16 // a register, and the unit of loads, stores and most DMA
	ListElement = 8  // one piece's entry in a DMA list
)

// Pieces returns how many pieces of a size it takes to cover a length.
func Pieces(length, size int) int { return (length + size - 1) / size }

// OddLines returns the least odd number of lines that holds some bytes, in bytes.
// Rows that lie so far apart spread a column over all the memory's banks.
func OddLines(bytes int) int {
	odd := Pieces(bytes, cellmodel.Line) | 1
	return odd * cellmodel.Line
}

// CheckMemory refuses an experiment if what allocate asks of a chip outgrows the
// main memory. What and instead go into the refusal: the things allocated, and the
// way out. It touches no data, so it is quick at any size. On the host, everything fits.
func CheckMemory(e kernels.Experiment, what, instead string, allocate func(*cellmodel.Chip)) error {
	if e.OnHost() {
		return nil
	}
	chip := cellmodel.New(e.Machine, cellmodel.Options{Mode: cellmodel.Fast})
	allocate(chip)
	// A chip reports a failed allocation when it is run.
	err := chip.Run(context.Background(), func(*cellmodel.PPE) {})
	if err == nil {
		return nil
	}
	const mebibyte = 1 << 20
	return fmt.Errorf("%s outgrow the Cell's %d MiB of memory; use smaller sizes, or %s",
		what, cellmodel.MaxMemory/mebibyte, instead)
}

// Overfull is the refusal of what does not fit the local store, with the way out.
func Overfull(what string, m *machine.Machine, instead string) error {
	return fmt.Errorf("%s do not fit a local store of %d KiB; use %s", what, m.SPU.LocalStoreKiB, instead)
}
