package gzipcell

import (
	"fmt"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A program is one direction of one variant.
type program struct {
	compresses bool
	variant    string
}

// routines are a program's entries, from package codec.
type routines struct {
	initialise, start, step, crc *asm.Routine
	feed                         *asm.Routine // only in decompression
	bufferBytes                  int          // of all the buffers that control code gives them
}

// compiled has a func() *routines for each program that has been asked for.
var compiled sync.Map

// routinesFor compiles a program once, since fast mode reuses cycles only for the same routine.
func routinesFor(p program) *routines {
	once, _ := compiled.LoadOrStore(p, sync.OnceValue(p.compile))
	return once.(func() *routines)()
}

var entrySuffixes = map[string]string{"reference": "Reference", "simd": "SIMD", "unrolled": "Unrolled"}

func (p program) compile() *routines {
	suffix := entrySuffixes[p.variant]
	if p.compresses {
		r := compiler.Compile(codec.Source, compiler.Options{}, "Initialise", "StartDeflate", "Deflate"+suffix, "DeflateCRC")
		return &routines{initialise: r[0], start: r[1], step: r[2], crc: r[3], bufferBytes: buffers * codec.Room}
	}
	r := compiler.Compile(codec.Source, compiler.Options{}, "Initialise", "StartInflate", "Inflate"+suffix, "InflateCRC", "Feed")
	return &routines{initialise: r[0], start: r[1], step: r[2], crc: r[3], feed: r[4], bufferBytes: 2 * buffers * codec.Chunk}
}

// checkFit refuses a machine whose local store is too small.
func (r *routines) checkFit(m *machine.Machine) error {
	if r.step.Err() != nil {
		return r.step.Err()
	}
	if len(r.step.Code)+r.bufferBytes+cellmodel.Line > cellmodel.UsableStore(m) {
		return kit.Overfull("the window, the tables and the buffers", m, "a larger spu.local_store_kib")
	}
	return nil
}

// A caller makes the calls for one block, and names each for fast mode by its place among them.
type caller struct {
	spe   *cellmodel.SPE
	block string // empty if the block has no name
	calls int
}

func (c *caller) call(r *asm.Routine, args ...int) uint32 {
	if c.block == "" {
		return c.spe.Call(r, args...)
	}
	c.calls++
	return c.spe.CallOn(fmt.Sprint(c.block, ", call ", c.calls), r, args...)
}
