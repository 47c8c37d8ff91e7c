package gzipcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// buffers is the number of buffers in each [kit.Ring] of an SPE. With two, DMA overlaps the computation.
const buffers = 2

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	if p.compresses {
		return p.newCompression(chip), nil
	}
	file, err := p.layout(chip)
	if err != nil {
		return nil, err
	}
	return p.newDecompression(chip, file), nil
}

// item names a block of generated text as a work item of [cellmodel.SPE.CallOn], so that fast mode can reuse the times
// of its calls. The offset and bytes locate the block in the plain data. The name is empty for a user's file, whose
// times are not recorded.
func (p *problem) item(offset, bytes int) string {
	if !p.generated {
		return ""
	}
	last := offset+bytes == p.bytes
	return fmt.Sprintf("%s, seed %d, level %d, %d bytes at %d, last %t",
		p.Variant(), p.seed, p.Level, bytes, offset, last)
}

// A caller calls the routines for one block. It names each call by the block's name and the call's number, so that
// fast mode can reuse the call's time.
type caller struct {
	spe   *cellmodel.SPE
	block string // the block's name from [problem.item], or empty if it has none
	calls int    // the number of calls so far
}

// call runs a routine on the SPE, and returns its result.
func (c *caller) call(r *asm.Routine, args ...int) uint32 {
	if c.block == "" {
		return c.spe.Call(r, args...)
	}
	c.calls++
	item := fmt.Sprint(c.block, ", call ", c.calls)
	return c.spe.CallOn(item, r, args...)
}

// wholeQuadwords rounds a size up to a multiple of 16 bytes, as any DMA transfer of more than 8 bytes requires.
func wholeQuadwords(bytes int) int { return cellmodel.RoundUp(bytes, kit.Quadword) }
