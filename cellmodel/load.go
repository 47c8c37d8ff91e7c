package cellmodel

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A loadedRoutine is a routine that has been loaded into an SPE's local store.
type loadedRoutine struct {
	*asm.Routine
	address   LS
	shapeArgs fast.Shapes     // the latest call's shapes: the arguments that may decide its time
	outcome   *fast.Outcome   // the outcome of a call with those shapes; nil until fast mode has found it
	profile   *profiling.Code // the profile's samples for those shapes; nil without a Profile
}

// LoadRoutine loads r into the local store now; otherwise Call does that on first use. Load a routine before allocating
// buffers to make Free take its code into account, or to keep a compiled routine within the first 256 KiB of a larger
// local store, where it must lie.
func (s *SPE) LoadRoutine(r *asm.Routine) { s.load(r) }

// load loads r into the local store, unless it is already there, and returns its entry in s.routines. The pointer is
// valid until another routine is loaded.
func (s *SPE) load(r *asm.Routine) *loadedRoutine {
	loaded := s.find(r)
	if loaded != nil {
		return loaded
	}
	if r.Err() != nil {
		s.Fail(r.Err())
	}
	// In a local store of at most the standard size, a branch wraps round the end and so can reach every address.
	branchesWrap := len(s.unit.Core.LS) <= isa.LocalStore
	if r.Span() > isa.Reach && !branchesWrap {
		s.Fail(fmt.Errorf("routine %s has %d bytes, and its branches reach only %d; split it",
			r.Name, r.Span(), isa.Reach))
	}
	if r.UsesChannels {
		// Through its channels the routine can read the clock and the MFC's state at any moment, so both must be exact.
		s.unit.Resolve()
		s.unit.MFC.Watch()
	}
	at := s.place(r)
	if !slices.Contains(s.chip.routines, r) {
		s.chip.routines = append(s.chip.routines, r)
	}
	s.routines = append(s.routines, loadedRoutine{Routine: r, address: at})
	return &s.routines[len(s.routines)-1]
}

// place allocates room for r's code, writes the code there and returns its address. Routines that were linked together
// share one copy of the code.
func (s *SPE) place(r *asm.Routine) LS {
	for _, l := range s.routines {
		if r.SharesCode(l.Routine) {
			return l.address
		}
	}
	at := s.allocate(len(r.Code), r.Alignment(), "routine "+r.Name)
	code, err := r.CodeAt(at)
	if err != nil {
		s.Fail(err)
	}
	s.unit.Access(at, len(code), forWriting)
	// An earlier program may have left the same code here. If so, what the core has decoded from it is still good.
	if !bytes.Equal(s.unit.Core.LS[at:at+len(code)], code) {
		s.unit.Core.LoadCode(at, code)
	}
	return at
}

// find returns r's entry in s.routines, or nil if r has not been loaded.
func (s *SPE) find(r *asm.Routine) *loadedRoutine {
	for i := range s.routines {
		if s.routines[i].Routine == r {
			return &s.routines[i]
		}
	}
	return nil
}

// isIntact reports whether the local store still holds l's code. It ignores l's variables, which may change.
func (s *SPE) isIntact(l *loadedRoutine) bool {
	code, _ := l.CodeAt(l.address) // this succeeded when l was loaded
	return bytes.HasPrefix(s.unit.Core.LS[l.address:], code[:l.FixedSize()])
}
