package rc5cell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/rc5"
)

// Verify applies the inverse cipher to the output, on the host, and compares that with the input. The cipher is
// one-to-one, so only the right output passes.
func (p *problem) Verify() error {
	_, inverse := p.directions()
	var block [rc5.BlockSize]byte
	for at := 0; at < p.size; at += rc5.BlockSize {
		copy(block[:], p.out[at:])
		inverse(p.schedule, block[:])
		input := [rc5.BlockSize]byte(p.in[at:])
		if block != input {
			return fmt.Errorf("the inverse cipher does not turn block %d back into the input", at/rc5.BlockSize)
		}
	}
	return nil
}
