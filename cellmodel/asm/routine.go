package asm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Routine is finished SPU code. It does not change, and may be shared.
type Routine struct {
	Name         string
	Code         []byte     // the entry first; a multiple of 16 bytes, constants included
	Lines        []Position // of each word's source; zero for data
	Instructions int
	Shapes       []bool // for each argument, whether it is a shape
	// DataDependent is set if a branch or the result depends on more than the shapes.
	DataDependent bool
	// UsesChannels is set if the routine reads or writes a channel.
	UsesChannels bool

	branchesOnData bool // a branch depends on more than the shapes
	registers      int  // it writes only those below this number
	err            error
}

// Err says why the routine could not be built. Calling such a routine on an SPE
// fails with the same error.
func (r *Routine) Err() error { return r.err }

// Build compiles the routine that write describes. If the best schedule needs
// too many registers, it calls write again and schedules less eagerly.
func Build(name string, write func(b *Builder)) *Routine {
	for i := 0; ; i++ {
		r, err := compile(name, efforts[i], write)
		if err == nil {
			return r
		}
		if !errors.Is(err, errRegisters) || i == len(efforts)-1 {
			return &Routine{Name: name, err: err}
		}
	}
}

func compile(name string, e effort, write func(b *Builder)) (*Routine, error) {
	p := &program{name: name, timing: isa.CellBE, effort: e, constants: map[[16]byte]Reg{}}
	b := &Builder{program: p}
	b.newReg(site{}, 0) // the zero Reg
	p.link = b.newReg(here(), linkRegister)
	b.Fence() // the constants go here
	b.Fence()
	write(b)
	if b.finish(); p.err != nil {
		return nil, p.err
	}
	p.joinEntry()
	p.schedule()
	p.hint()
	assigned, err := p.allocate()
	if err != nil {
		return nil, err
	}
	r := p.encode(assigned)
	r.DataDependent = p.dependsOnData(b.result)
	r.branchesOnData = p.dependsOnData(0)
	r.UsesChannels = p.usesChannels()
	return r, p.err
}

// joinEntry lets the constants be scheduled among the first instructions.
func (p *program) joinEntry() {
	if entry, first := p.blocks[0], p.blocks[1]; len(p.callees()) == 0 {
		first.insts, entry.insts = append(entry.insts, first.insts...), nil
	}
}

func (p *program) insts(yield func(*inst) bool) {
	for _, block := range p.blocks {
		for i := range block.insts {
			if !yield(&block.insts[i]) {
				return
			}
		}
	}
}

// dependsOnData follows loaded values and ordinary arguments to the branches,
// and to the result unless that is the zero Reg.
func (p *program) dependsOnData(result Reg) bool {
	data := make([]bool, len(p.registers))
	for i, r := range p.args {
		data[r] = !p.shapes[i]
	}
	for changed := true; changed; {
		changed = false
		for in := range p.insts {
			flow := in.form().Flow
			fromData := flow == isa.Load && in.op != isa.Lqr || flow == isa.System || in.callee != nil
			for _, r := range in.sources() {
				fromData = fromData || data[r]
			}
			if flow == isa.Conditional && fromData || in.callee != nil && in.callee.branches() {
				return true
			}
			if r := in.result(); r != 0 && fromData && !data[r] {
				data[r], changed = true, true
			}
		}
	}
	return data[result]
}

// branches reports whether the routine's time can depend on its arguments.
func (r *Routine) branches() bool {
	for _, shape := range r.Shapes {
		if shape {
			return true
		}
	}
	return r.branchesOnData
}

func (p *program) usesChannels() bool {
	for in := range p.insts {
		if in.op.Info().Class == isa.ChannelUnit || in.callee != nil && in.callee.UsesChannels {
			return true
		}
	}
	return false
}

// Cached returns a function that builds each routine once for its key. Fast
// mode reuses cycles only for the same *Routine.
func Cached[Key comparable](build func(Key) *Routine) func(Key) *Routine {
	var routines sync.Map
	return func(key Key) *Routine {
		once, ok := routines.Load(key)
		if !ok {
			once, _ = routines.LoadOrStore(key, sync.OnceValue(func() *Routine { return build(key) }))
		}
		return once.(func() *Routine)()
	}
}

// String lists the routine's instructions.
func (r *Routine) String() string {
	var text strings.Builder
	for i, line := range r.Lines {
		if line != (Position{}) {
			fmt.Fprintf(&text, "%04x  %v\n", 4*i, isa.Decode(binary.BigEndian.Uint32(r.Code[4*i:])))
		}
	}
	return text.String()
}

// A Position is a line of source.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line) }

// position is the first line in the site that is not the builder's own.
func (s site) position() Position {
	_, self, _, _ := runtime.Caller(0)
	for frames := runtime.CallersFrames(s[:]); ; {
		f, more := frames.Next()
		if !more || path.Dir(f.File) != path.Dir(self) || strings.HasSuffix(f.File, "_test.go") {
			return Position{f.File, f.Line}
		}
	}
}
