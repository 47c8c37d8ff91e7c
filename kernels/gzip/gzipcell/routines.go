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

// A program is the entry points of one SPU program, by the names of their Go functions.
type program map[string]*asm.Routine

// Each direction is compiled once, with all its variants, which share most of their code.
var (
	deflateProgram = sync.OnceValue(func() program {
		return compile("StartDeflate", "DeflateCRC", "DeflateReference", "DeflateSIMD", "DeflateUnrolled")
	})
	inflateProgram = sync.OnceValue(func() program {
		return compile("StartInflate", "InflateCRC", "Feed", "InflateReference", "InflateSIMD", "InflateUnrolled")
	})
)

// compile compiles the named functions of package codec, and the one that both directions need.
func compile(own ...string) program {
	names := slices.Concat([]string{"Initialise"}, own)
	all := program{}
	compiled := compiler.Compile(codec.Source, compiler.Options{}, names...)
	for i, r := range compiled {
		all[names[i]] = r
	}
	return all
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

// suffixes are what each variant adds to the names of the codec's functions.
var suffixes = map[string]string{"reference": "Reference", "simd": "SIMD", "unrolled": "Unrolled"}

// deflating returns the routines with which a variant compresses.
func deflating(variant string) *routines {
	r := deflateProgram()
	return &routines{
		initialise:  r["Initialise"],
		start:       r["StartDeflate"],
		step:        r["Deflate"+suffixes[variant]],
		crc:         r["DeflateCRC"],
		bufferBytes: buffers * codec.Room,
	}
}

// inflating returns the routines with which a variant decompresses.
func inflating(variant string) *routines {
	r := inflateProgram()
	return &routines{
		initialise:  r["Initialise"],
		start:       r["StartInflate"],
		feed:        r["Feed"],
		step:        r["Inflate"+suffixes[variant]],
		crc:         r["InflateCRC"],
		bufferBytes: 2 * buffers * codec.Chunk, // a ring for input, and one for output
	}
}

// checkFit returns an error if the program did not compile, or if a machine's local store is too small for it.
func (r *routines) checkFit(m *machine.Machine) error {
	entry := r.start // the entry points share one program, so any of them has its code and its error
	if err := entry.Err(); err != nil {
		return err
	}
	needed := len(entry.Code) + r.bufferBytes + cellmodel.Line // with room to align the buffers
	if needed > cellmodel.UsableStore(m) {
		return kit.Overfull("the window, the tables and the buffers", m, "a larger spu.local_store_kib")
	}
	return nil
}
