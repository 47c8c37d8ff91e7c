package asm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Routine is finished SPU code. It does not change, and may be shared.
type Routine struct {
	Name         string
	Code         []byte     // a multiple of 16 bytes, constants included
	Lines        []Position // Lines[i] is the source line of word i of Code; it is zero for data
	Instructions int        // the number of instructions, the callees' included
	Shapes       []bool     // for each argument, whether it is a shape; see [Builder.Shape]
	// DataDependent is set if a branch or the result can depend on anything but the shape arguments.
	DataDependent bool
	// BranchesOnData is set if a branch, and so the routine's time, can depend on anything but the shape arguments.
	BranchesOnData bool
	// NoResult is set if the routine is known to return nothing.
	NoResult bool
	// UsesChannels is set if the routine, or one that it calls, uses a channel or asks the PPE for a service.
	UsesChannels bool
	// Entry is the offset in Code of the first instruction. It is zero unless there is a Linkage.
	Entry int
	// Linkage is set in a routine that was linked from a Module.
	Linkage *Linkage

	registers int // the routine writes only registers below this number; zero unless Build made the routine
	err       error
}

// Err says why the routine could not be built. Calling such a routine on an SPE
// fails with the same error.
func (r *Routine) Err() error { return r.err }

// Failed returns a routine that has no code, and whose Err is err.
func Failed(name string, err error) *Routine { return &Routine{Name: name, err: err} }

// An effort says how aggressively the schedulers reorder and overlap instructions. A lower effort gives slower code
// that needs fewer registers.
type effort struct {
	lookahead int // how many instructions the list scheduler considers, from the first unplaced one on
	relax     int // percent added to a pipelined loop's shortest initiation interval
	pressure  int // the most values that a Function keeps in registers at once; any more are spilled
}

// efforts are tried in order, until the registers suffice.
var efforts = []effort{
	{lookahead: 256}, {lookahead: 96}, {lookahead: 32}, {lookahead: 10},
	{lookahead: 10, relax: 3}, {lookahead: 10, relax: 8}, {lookahead: 6, relax: 20},
	{lookahead: 3, relax: 50}, {lookahead: 1, relax: 300},
}

// Build compiles the routine that write describes. If the best schedule needs
// too many registers, it calls write again and schedules less eagerly.
func Build(name string, write func(b *Builder)) *Routine {
	var r *Routine
	var err error
	for _, e := range efforts {
		r, err = compile(name, e, write)
		if !errors.Is(err, errRegisters) {
			break
		}
	}
	if err != nil {
		return Failed(name, err)
	}
	return r
}

// A pass changes or checks a program. It reports a failure in the program's err.
type pass func(*program)

// routinePasses turn a routine's instructions into bundles on real registers.
var routinePasses = []pass{
	(*program).prepareEntry,
	(*program).schedule,
	(*program).hint,
	(*program).allocate,
	(*program).verifyAllocation,
}

// run applies passes until one fails.
func (p *program) run(passes []pass) error {
	for _, apply := range passes {
		if p.err == nil {
			apply(p)
		}
	}
	return p.err
}

// compile makes one attempt at a routine.
func compile(name string, e effort, write func(b *Builder)) (*Routine, error) {
	b := newBuilder(name, e)
	b.link = b.newReg(here(), linkRegister)
	b.Fence() // the first block is kept for the constants
	write(b)
	b.finish()
	if err := b.run(routinePasses); err != nil {
		return nil, err
	}
	r := b.assemble()
	r.DataDependent = b.dependsOnData(b.result)
	r.BranchesOnData = b.dependsOnData(0)
	r.NoResult = b.result == 0
	r.UsesChannels = b.usesChannels()
	return r, b.err
}

// Cached returns a function that builds the routine for a key once, and afterwards returns the same *Routine. That
// matters in fast mode, which reuses measured cycles only for the same pointer. The function is safe for concurrent
// use.
func Cached[Key comparable](build func(Key) *Routine) func(Key) *Routine {
	type table = map[Key]func() *Routine
	// Control code may look a routine up for every call, so a look-up takes no lock. The table is copy-on-write: adding
	// a key replaces it.
	var current atomic.Pointer[table]
	var adding sync.Mutex
	current.Store(&table{})
	add := func(key Key) func() *Routine {
		adding.Lock()
		defer adding.Unlock()
		next := maps.Clone(*current.Load())
		if next[key] == nil {
			next[key] = sync.OnceValue(func() *Routine { return build(key) })
		}
		current.Store(&next)
		return next[key]
	}
	return func(key Key) *Routine {
		once := (*current.Load())[key]
		if once == nil {
			once = add(key)
		}
		return once()
	}
}

// String lists the routine's instructions.
func (r *Routine) String() string {
	var text strings.Builder
	for i, line := range r.Lines {
		if line != (Position{}) {
			pc := i * isa.InstSize
			fmt.Fprintf(&text, "%04x  %v\n", pc, isa.Decode(binary.BigEndian.Uint32(r.Code[pc:])))
		}
	}
	return text.String()
}
