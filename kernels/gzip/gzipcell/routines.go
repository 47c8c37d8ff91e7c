package gzipcell

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
	"github.com/cellbench/cellbench/kernels/kit"
)

// routines are the entry points of the SPU program that compresses, or of the one that decompresses. They are compiled
// from package codec.
type routines struct {
	initialise, start, crc *asm.Routine
	steps                  []*asm.Routine // one for each of the variants
	feed                   *asm.Routine   // only in decompression
	bufferBytes            int            // the local store that the DMA buffers take, in bytes
}

// variants names the versions of the hot loops, in the order of routines.steps.
var variants = []string{"reference", "simd", "unrolled"}

// Each direction is compiled once, with all its variants, which share most of their code.
var (
	deflating = sync.OnceValue(func() *routines {
		r := compiler.Compile(codec.Source, compiler.Options{},
			"Initialise", "StartDeflate", "DeflateCRC", "DeflateReference", "DeflateSIMD", "DeflateUnrolled")
		return &routines{initialise: r[0], start: r[1], crc: r[2], steps: r[3:], bufferBytes: buffers * codec.Room}
	})
	inflating = sync.OnceValue(func() *routines {
		r := compiler.Compile(codec.Source, compiler.Options{},
			"Initialise", "StartInflate", "InflateCRC", "Feed", "InflateReference", "InflateSIMD", "InflateUnrolled")
		return &routines{
			initialise: r[0], start: r[1], crc: r[2], feed: r[3], steps: r[4:],
			bufferBytes: 2 * buffers * codec.Chunk, // a ring for input, and one for output
		}
	})
)

// step returns a variant's routine that deflates or inflates a chunk.
func (r *routines) step(variant string) *asm.Routine { return r.steps[slices.Index(variants, variant)] }

// checkFit returns an error if the program did not compile, or if a machine's local store is too small for it.
func (r *routines) checkFit(m *machine.Machine) error {
	program := r.start // the entry points share one program, so any of them has its code and its error
	if err := program.Err(); err != nil {
		return err
	}
	needed := len(program.Code) + r.bufferBytes + cellmodel.Line // with room to align the buffers
	if needed > cellmodel.UsableStore(m) {
		return kit.Overfull("the window, the tables and the buffers", m, "a larger spu.local_store_kib")
	}
	return nil
}

// A caller calls the routines for one block. It gives each call a key, made of the block's key and the call's number,
// under which fast mode records the call's time.
type caller struct {
	spe   *cellmodel.SPE
	block string // the block's key, or empty if it has none
	calls int    // the number of calls so far
}

// call runs a routine on the SPE, and returns its result.
func (c *caller) call(r *asm.Routine, args ...int) uint32 {
	if c.block == "" {
		return c.spe.Call(r, args...)
	}
	c.calls++
	return c.spe.CallOn(fmt.Sprint(c.block, ", call ", c.calls), r, args...)
}
