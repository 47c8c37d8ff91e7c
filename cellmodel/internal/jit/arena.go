package jit

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// The sizes of an arena's code and of its constant pool. When either is full, the cache is flushed. Both are choices,
// which trade the host's memory against translating blocks again.
const (
	codeSize = 8 * bytesize.MiB // bytes
	poolSize = 1 << 15          // quadwords
)

// Upper bounds on the code and the pool entries of one translated block. They are generous, not derived:
// TestLongestBlocksFit checks that blocks of the costliest instructions take at most half as much.
const (
	maxBlockCode = 512 * spu.MaxBlock // bytes
	maxBlockPool = 4 * spu.MaxBlock   // quadwords
)

// noCode is the offset of a block that has no host code. The stub for blockEnded lies there, so a jump to such a block
// returns to Go. It is zero so that new translations and entries start with it.
const noCode = 0

// An arena is the host memory that holds translated code, with all that the code refers to.
type arena struct {
	memory      *x86.Memory
	frame       *frame          // lies in memory.Data
	stubs       stubs           // lie at the start of the code
	transitions spu.Transitions // the costs of the translated blocks
	running     *runner         // the runner whose arrays the frame points at
	emitter     emitter         // kept from block to block, to reuse its memory

	top       int            // the offset of the first free byte of code
	installed []*translation // the translations that have code here

	pooled    int              // the quadwords of the frame's pool that are in use
	constants map[spu.Quad]int // the pool's index of each constant
	tables    map[isa.Op]int   // the pool's index of the first row of each instruction's table
}

// newArena returns an empty arena for pipelines that have the same timing and profile as p.
func newArena(p *spu.Pipeline) (*arena, error) {
	memory, err := x86.NewMemory(codeSize, int(unsafe.Sizeof(frame{})))
	if err != nil {
		return nil, err
	}
	a := &arena{
		memory:    memory,
		frame:     (*frame)(unsafe.Pointer(&memory.Data[0])),
		constants: map[spu.Quad]int{},
		tables:    map[isa.Op]int{},
	}
	a.frame.code = memory.Base()
	var code x86.Assembler
	a.stubs.counting = p.Profile != nil
	a.stubs.assemble(&code)
	a.reset(p)
	if err := memory.Install(&code); err != nil {
		return nil, err
	}
	return a, nil
}

// reset drops everything but the stubs. p is as for newArena.
func (a *arena) reset(p *spu.Pipeline) {
	for _, t := range a.installed {
		t.offset = noCode
	}
	a.installed = nil
	a.top = a.stubs.end
	a.transitions.Reset(p)
	a.pooled = 0
	clear(a.constants)
	clear(a.tables)
}

// hasRoom reports whether the arena has room for the largest possible block.
func (a *arena) hasRoom() bool {
	codeFits := a.top+maxBlockCode <= codeSize
	poolFits := a.pooled+maxBlockPool <= poolSize
	return codeFits && poolFits
}

// install translates a block into the arena, and records the offset of the host code in t. The arena must have
// room; see hasRoom. storeSize is the size of the local store, in bytes.
func (a *arena) install(t *translation, b *spu.Block, storeSize int) error {
	a.installed = append(a.installed, t)
	index := a.transitions.Add(b)
	code := translate(a, b, index, storeSize)
	t.offset = uint32(code.Origin)
	t.heat = 0
	a.top = code.Here()
	return a.memory.Install(code)
}

// constant returns the memory operand of a constant, adding the constant to the pool if it is new.
func (a *arena) constant(q spu.Quad) x86.Operand {
	index, ok := a.constants[q]
	if !ok {
		index = a.pooled
		a.constants[q] = index
		a.addToPool(q)
	}
	return poolEntry(index)
}

// table returns the memory operand of the first row of an instruction's lookup table in the pool.
// On the first request for an instruction, it builds the table by calling row for each index.
func (a *arena) table(op isa.Op, rows uint32, row func(uint32) spu.Quad) x86.Operand {
	index, ok := a.tables[op]
	if !ok {
		index = a.pooled
		a.tables[op] = index
		for i := range rows {
			a.addToPool(row(i))
		}
	}
	return poolEntry(index)
}

func (a *arena) addToPool(q spu.Quad) {
	a.frame.pool[a.pooled] = q
	a.pooled++
}
