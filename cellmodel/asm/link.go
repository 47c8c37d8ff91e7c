package asm

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Linkage holds the symbols and relocations of a routine that was linked from a [Module]. All the routines from one
// call of Link share one Linkage and one Code, so an SPE loads the code once and the routines see the same variables.
type Linkage struct {
	// CodeSize is the bytes of instructions. The variables and the stack come after them.
	CodeSize int
	// Symbols are the functions and the named variables, in order of address. No two have one name.
	Symbols []Address
	// Faults maps the offset of each halt instruction that checks for a fault to the fault's message.
	Faults map[int]string

	relocations []relocation
	relativeEnd int // the offset just past the last symbol that an instruction addresses PC-relatively
}

// An Address is a symbol's offset in a routine's Code.
type Address struct {
	Name   string
	Offset int
}

// A relocation marks a word that holds an absolute address. Loading adds the module's load address to it.
type relocation struct {
	offset int
	inIla  bool // the address is the immediate of an ila, and not the whole word
}

// ilaShift is the position of the lowest bit of the immediate in an ila instruction.
const ilaShift = 7

// FixedSize is the bytes at the start of the routine's Code that never change.
func (r *Routine) FixedSize() int {
	if r.Linkage != nil {
		return r.Linkage.CodeSize
	}
	return len(r.Code)
}

// Span is the length of the part of Code that PC-relative addresses must be able to cross. It leaves out a module's
// stack, and the large variables at its end that only absolute addresses refer to.
func (r *Routine) Span() int {
	if r.Linkage != nil {
		return max(r.Linkage.CodeSize, r.Linkage.relativeEnd)
	}
	return len(r.Code)
}

// CodeAt returns the routine's Code, relocated for loading at an address of the local store.
func (r *Routine) CodeAt(address int) ([]byte, error) {
	if r.Linkage == nil {
		return r.Code, nil
	}
	code := slices.Clone(r.Code)
	for _, fix := range r.Linkage.relocations {
		word := binary.BigEndian.Uint32(code[fix.offset:])
		addend := uint32(address)
		if fix.inIla {
			target := int((word >> ilaShift) % ilaLimit) // the immediate: an offset in Code
			if target+address >= ilaLimit {
				return nil, fmt.Errorf(
					"routine %s must lie in the first %d KiB of the local store; load it before the buffers",
					r.Name, ilaLimit>>10)
			}
			addend <<= ilaShift
		}
		binary.BigEndian.PutUint32(code[fix.offset:], word+addend)
	}
	return code, nil
}

// A linker lays out the symbols that can be reached from the entries: first the functions, then the variables, and then
// the stack.
type linker struct {
	*Module
	Linkage
	functions, variables []*Symbol
	seen                 map[*Symbol]bool // the symbols that collect has visited or must skip
	layouts              map[*Symbol]*layout
	named                map[string]bool // the names in Symbols
}

// Link lays out the entry functions with everything that they refer to, and returns a routine for each entry.
func (m *Module) Link(entries ...*Symbol) ([]*Routine, error) {
	l := &linker{Module: m, layouts: map[*Symbol]*layout{}, named: map[string]bool{}}
	l.Faults = map[int]string{}
	l.seen = map[*Symbol]bool{&m.stackTop: true, &m.stackLimit: true}
	for _, s := range entries {
		l.collect(s)
	}
	symbolsEnd := l.placeSymbols()
	size := l.placeStack(symbolsEnd)
	if size >= isa.LocalStore {
		return nil, l.tooLarge(size)
	}
	whole := Routine{Code: make([]byte, size), Lines: make([]Position, size/isa.InstSize), Linkage: &l.Linkage}
	for _, s := range l.functions {
		if err := l.writeFunction(s, &whole); err != nil {
			return nil, err
		}
	}
	for _, s := range l.variables {
		l.writeVariable(s, whole.Code)
	}
	routines := make([]*Routine, len(entries))
	for i, s := range entries {
		r := whole
		r.Name = s.Name
		r.Entry = s.address
		r.Shapes = s.function.shapes
		r.DataDependent = s.function.dataDependent
		r.BranchesOnData = s.function.branchesOnData
		r.NoResult = s.function.result == 0
		r.UsesChannels = usesChannels(s)
		routines[i] = &r
	}
	return routines, nil
}

// references yields the symbols that s refers to, in its pointers or its instructions.
func (s *Symbol) references(yield func(*Symbol) bool) {
	for _, p := range s.Pointers {
		if !yield(p.To) {
			return
		}
	}
	if s.function == nil {
		return
	}
	for in := range s.function.insts {
		if in.symbol != nil && !yield(in.symbol) {
			return
		}
	}
}

// collect adds a symbol, and every symbol that can be reached from it, to the linker's functions and variables.
func (l *linker) collect(s *Symbol) {
	if l.seen[s] {
		return
	}
	l.seen[s] = true
	if s.function != nil {
		l.functions = append(l.functions, s)
	} else {
		l.variables = append(l.variables, s)
	}
	for other := range s.references {
		l.collect(other)
	}
}

// usesChannels reports whether entry, or a function reachable from it, uses a channel or asks the PPE for a service.
func usesChannels(entry *Symbol) bool {
	reached := linker{seen: map[*Symbol]bool{}}
	reached.collect(entry)
	return slices.ContainsFunc(reached.functions, func(s *Symbol) bool { return s.function.usesChannels() })
}

// placeSymbols gives each symbol its address, and returns the first free address after the symbols. Small variables go
// nearest the code, within reach of the PC-relative load and store, lqr and stqr.
func (l *linker) placeSymbols() int {
	// A large variable may be a DMA buffer, which takes half as many bus requests if it starts a cache line.
	const (
		leastBuffer = 1024 // bytes
		cacheLine   = 128  // bytes
	)
	next := 0
	for _, s := range l.functions {
		l.layouts[s] = s.function.layOut()
		s.address = next
		next += l.layouts[s].size()
		l.addToLinkage(s)
	}
	l.CodeSize = next
	slices.SortStableFunc(l.variables, func(x, y *Symbol) int { return cmp.Compare(x.Size, y.Size) })
	for _, s := range l.variables {
		if s.Size >= leastBuffer {
			next = roundUp(next, cacheLine)
		}
		s.address = next
		next += max(roundToQuadword(s.Size), isa.Quadword) // even an empty variable gets an address of its own
		l.addToLinkage(s)
	}
	return next
}

// addToLinkage adds a symbol to the linkage's Symbols, with a numeric suffix if its name is taken. It skips a name that
// starts with a dot, which marks a variable that the compiler made up.
func (l *linker) addToLinkage(s *Symbol) {
	if strings.HasPrefix(s.Name, ".") {
		return
	}
	name := s.Name
	for n := 2; l.named[name]; n++ {
		name = s.Name + "." + strconv.Itoa(n)
	}
	l.named[name] = true
	l.Symbols = append(l.Symbols, Address{Name: name, Offset: s.address})
}

// placeStack puts the stack above the address bottom, sets stackLimit and stackTop, and returns the module's size. The
// stack grows downwards from stackTop.
func (l *linker) placeStack(bottom int) int {
	entryDepth := 0  // the greatest depth of an entry function, in bytes
	calleeDepth := 0 // the greatest depth of any other function; this much room is kept below stackLimit
	recurses := false
	for _, s := range l.functions {
		f := s.function.frame
		recurses = recurses || f.recurses
		if f.entry {
			entryDepth = max(entryDepth, f.depth())
		} else {
			calleeDepth = max(calleeDepth, f.depth())
		}
	}
	l.stackLimit.address = bottom + calleeDepth
	if l.StackSize == 0 { // the module runs on its caller's stack
		return bottom
	}
	l.stackTop.address = bottom + entryDepth
	if recurses {
		l.stackTop.address += calleeDepth + roundToQuadword(l.StackSize)
	}
	return l.stackTop.address
}

// tooLarge returns the error for a module of the given size. placeSymbols has sorted the variables, smallest first.
func (l *linker) tooLarge(size int) error {
	largest := ""
	if n := len(l.variables); n > 0 {
		largest = fmt.Sprintf("; its largest variable is %s, of %d", l.variables[n-1].Name, l.variables[n-1].Size)
	}
	return fmt.Errorf("%s needs %d bytes, and compiled code can address %d%s", l.Name, size, isa.LocalStore, largest)
}

// writeFunction encodes a function into the routine, and notes its faults and relocations.
func (l *linker) writeFunction(s *Symbol, r *Routine) error {
	function := l.layouts[s]
	function.origin = s.address
	function.encode(r.Code[s.address:], r.Lines[s.address/isa.InstSize:])
	r.Instructions += len(function.code)
	for i, in := range function.code {
		offset := s.address + i*isa.InstSize
		if in.fault != "" {
			l.Faults[offset] = in.fault
		}
		if in.symbol != nil && (in.op == isa.Ila || in.isData()) {
			l.relocations = append(l.relocations, relocation{offset: offset, inIla: in.op == isa.Ila})
		} else if in.symbol != nil {
			l.relativeEnd = max(l.relativeEnd, in.symbol.address+in.symbol.Size)
		}
	}
	return function.err
}

// writeVariable copies a variable's initial value into code, and notes the relocations of its pointers.
func (l *linker) writeVariable(s *Symbol, code []byte) {
	copy(code[s.address:], s.Data)
	for _, p := range s.Pointers {
		offset := s.address + p.Offset
		addend := binary.BigEndian.Uint32(code[offset:])
		binary.BigEndian.PutUint32(code[offset:], uint32(p.To.address)+addend)
		l.relocations = append(l.relocations, relocation{offset: offset})
	}
}
