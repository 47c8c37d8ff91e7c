package asm

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// A linker lays out the symbols that can be reached from the entries: first the functions, then the variables, and then
// the stack.
type linker struct {
	*Module
	Linkage
	functions, variables []*Symbol
	layouts              map[*Symbol]*layout // of each function, once placeSymbols has run
	named                map[string]bool     // the names in Symbols
}

// Link lays out the entry functions with everything that they refer to, and returns a routine for each entry. All
// those functions must have been defined.
func (m *Module) Link(entries ...*Symbol) ([]*Routine, error) {
	l := &linker{Module: m, layouts: map[*Symbol]*layout{}, named: map[string]bool{}}
	l.Faults = map[int]string{}
	for _, s := range reachable(entries...) {
		switch {
		case s == &m.stackTop || s == &m.stackLimit: // these only mark addresses, which placeStack sets
		case s.function != nil:
			l.functions = append(l.functions, s)
		default:
			l.variables = append(l.variables, s)
		}
	}
	symbolsEnd := l.placeSymbols()
	size := l.placeStack(symbolsEnd)
	if size >= isa.LocalStore { // size itself may be stackTop, which must be an address in the local store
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
		r.NoResult = s.function.result == noReg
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

// reachable returns the roots and every symbol that can be reached from them, in depth-first order.
func reachable(roots ...*Symbol) []*Symbol {
	var found []*Symbol
	seen := map[*Symbol]bool{}
	var visit func(*Symbol)
	visit = func(s *Symbol) {
		if seen[s] {
			return
		}
		seen[s] = true
		found = append(found, s)
		for other := range s.references {
			visit(other)
		}
	}
	for _, s := range roots {
		visit(s)
	}
	return found
}

// usesChannels reports whether entry, or a function reachable from it, uses a channel or asks the PPE for a service.
func usesChannels(entry *Symbol) bool {
	for _, s := range reachable(entry) {
		if s.function != nil && s.function.usesChannels() {
			return true
		}
	}
	return false
}

// placeSymbols gives each symbol its address, and returns the first free address after the symbols. Small variables go
// nearest the code, within reach of the PC-relative load and store, lqr and stqr.
func (l *linker) placeSymbols() int {
	// A large variable may be a DMA buffer. Transfers take fewer bus requests if it starts a cache line. What counts as
	// large is a choice: from leastBuffer up, the padding is less than an eighth of the variable.
	const leastBuffer = 8 * cacheLine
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
			next = round.Up(next, cacheLine)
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
	mayRecurse := false
	for _, s := range l.functions {
		f := s.function.frame
		mayRecurse = mayRecurse || f.mayRecurse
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
	if mayRecurse {
		l.stackTop.address = l.stackLimit.address + roundToQuadword(l.StackSize) + entryDepth
	} else { // entryDepth covers every chain of calls, and no function checks stackLimit
		l.stackTop.address = bottom + entryDepth
	}
	return l.stackTop.address
}

// tooLarge returns the error for a module of the given size. placeSymbols has sorted the variables, smallest first.
func (l *linker) tooLarge(size int) error {
	detail := ""
	if len(l.variables) > 0 {
		largest := l.variables[len(l.variables)-1]
		detail = fmt.Sprintf("; its largest variable is %s, of %d", largest.Name, largest.Size)
	}
	return fmt.Errorf("%s needs %d bytes, and compiled code can address %d%s", l.Name, size, isa.LocalStore, detail)
}

// writeFunction encodes a function into the routine, and notes its faults and relocations.
func (l *linker) writeFunction(s *Symbol, r *Routine) error {
	laidOut := l.layouts[s]
	laidOut.origin = s.address
	laidOut.encode(r.Code[s.address:], r.Lines[s.address/isa.InstSize:])
	r.Instructions += len(laidOut.code)
	for i, in := range laidOut.code {
		offset := s.address + i*isa.InstSize
		if in.fault != "" {
			l.Faults[offset] = in.fault
		}
		switch {
		case in.symbol == nil: // there is no address to relocate
		case in.op == isa.Ila: // "immediate load address" holds an absolute address
			l.relocations = append(l.relocations, relocation{offset: offset, inIla: true})
		case in.isData():
			l.relocations = append(l.relocations, relocation{offset: offset})
		default: // the address is PC-relative
			l.relativeEnd = max(l.relativeEnd, in.symbol.address+in.symbol.Size)
		}
	}
	return laidOut.err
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
