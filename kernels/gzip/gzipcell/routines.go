package gzipcell

import (
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Each direction is compiled once, with all its variants, which share most of their code.
var (
	deflateProgram = sync.OnceValue(func() kit.Program {
		return compile("StartDeflate", "DeflateCRC", "DeflateReference", "DeflateSIMD", "DeflateUnrolled")
	})
	inflateProgram = sync.OnceValue(func() kit.Program {
		return compile("StartInflate", "InflateCRC", "Feed", "InflateReference", "InflateSIMD", "InflateUnrolled")
	})
)

// compile compiles the named functions of package codec, and the one that both directions need.
func compile(own ...string) kit.Program {
	names := slices.Concat([]string{"Initialise"}, own)
	return kit.Compile(codec.Source, compiler.Options{}, names...)
}

// routines are the entry points of one variant and direction.
type routines struct {
	initialise  *asm.Routine // makes the codec's tables
	start       *asm.Routine // begins a block
	feed        *asm.Routine // takes a chunk of input; nil in compression
	step        *asm.Routine // deflates or inflates a chunk
	crc         *asm.Routine // returns the checksum of the block's plain data
	bufferBytes int          // the local store that the DMA buffers take
}

// deflating returns the routines with which a variant compresses.
func deflating(variant string) *routines {
	program := deflateProgram()
	return &routines{
		initialise:  program["Initialise"],
		start:       program["StartDeflate"],
		step:        program["Deflate"+kit.Suffix(variant)],
		crc:         program["DeflateCRC"],
		bufferBytes: buffers * codec.Room,
	}
}

// inflating returns the routines with which a variant decompresses.
func inflating(variant string) *routines {
	program := inflateProgram()
	return &routines{
		initialise:  program["Initialise"],
		start:       program["StartInflate"],
		feed:        program["Feed"],
		step:        program["Inflate"+kit.Suffix(variant)],
		crc:         program["InflateCRC"],
		bufferBytes: 2 * buffers * codec.Chunk, // a ring for input, and one for output
	}
}

// checkFit returns an error if the program did not compile, or if a machine's local store is too small for it.
func (r *routines) checkFit(m *machine.Machine) error {
	bufferBytes := r.bufferBytes + cellmodel.Line // with room to align the buffers
	return kit.CheckProgram(r.start, bufferBytes, "the window, the tables and the buffers", m, kit.LargerStore)
}
