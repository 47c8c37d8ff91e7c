// Package sizes is the arithmetic that kernels share for cutting a problem up,
// and for refusing one that the Cell cannot hold.
package sizes

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// Faintest is the least peak magnitude of single-precision data. The SPU has no
// denormals, and below this their loss would show in the result's digits.
const Faintest = 0x1p-100

// Pieces returns how many pieces of a size it takes to cover a length.
func Pieces(length, size int) int { return (length + size - 1) / size }

// Fit reports whether what layOut allocates fits the main memory of an
// experiment's machine. It touches no data, so it is quick at any size. On the
// host, everything fits.
func Fit(e kernels.Experiment, layOut func(*cellmodel.Chip)) bool {
	if e.OnHost() {
		return true
	}
	chip := cellmodel.New(e.Machine, cellmodel.Options{Mode: cellmodel.Fast})
	layOut(chip)
	return chip.Run(context.Background(), func(*cellmodel.PPE) {}) == nil
}

// Outgrown is the refusal of what does not fit, with the ways out.
func Outgrown(what, instead string) error {
	return fmt.Errorf("%s outgrow the Cell's %d MiB of memory; use smaller sizes, or %s", what, cellmodel.MaxMemory>>20, instead)
}
