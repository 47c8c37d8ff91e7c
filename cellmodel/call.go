package cellmodel

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// returnAddress stands for the control code, in the link register.
const returnAddress = 0x10

// loaded is a routine in a local store.
type loaded struct {
	*asm.Routine
	address int
	shapes  callArgs // of its latest call
	cost    *cost    // of a call with those shapes, if fast mode has found it
	watch   *watch   // of its latest call, in a profile
}

// LoadRoutine puts a routine in the local store. Call does that too; loading
// first lets Free say what is left for buffers.
func (s *SPE) LoadRoutine(r *asm.Routine) { s.load(r) }

func (s *SPE) load(r *asm.Routine) *loaded {
	for i := range s.routines {
		if s.routines[i].Routine == r {
			return &s.routines[i]
		}
	}
	if r.Err() != nil {
		s.Fail(r.Err())
	}
	if len(r.Code) > isa.Reach && len(s.core.LS) > isa.LocalStore {
		s.Fail(fmt.Errorf("routine %s has %d bytes, and its branches reach only %d; split it", r.Name, len(r.Code), isa.Reach))
	}
	at := s.reserve(len(r.Code), 16, "routine "+r.Name)
	if s.access(at, len(r.Code), true); !s.holds(at, r) {
		s.core.Write(at, r.Code)
	}
	if !slices.Contains(s.chip.routines, r) {
		s.chip.routines = append(s.chip.routines, r)
	}
	s.routines = append(s.routines, loaded{Routine: r, address: at})
	return &s.routines[len(s.routines)-1]
}

func (s *SPE) holds(ls int, r *asm.Routine) bool {
	return bytes.Equal(s.core.LS[ls:ls+len(r.Code)], r.Code)
}

// crash fails a routine that has met a word that it cannot go on from.
func (s *SPE) crash(cause error) {
	for _, l := range s.routines {
		if !s.holds(l.address, l.Routine) {
			s.Fail(fmt.Errorf("routine %s has been overwritten, as by a store past the end of a buffer: %w", l.Name, cause))
		}
	}
	s.Fail(cause)
}

// Call runs a routine and returns the preferred word of its result, or 0 if it has none.
//
// In fast mode it fails with [ErrNeedsData] if the routine's time or result depends
// on more than its shapes. [SPE.CallOn] is for such routines.
func (s *SPE) Call(r *asm.Routine, args ...int) uint32 { return s.CallOn("", r, args...) }

// CallOn is like Call, and names the work item that the routine is given, such as
// one block of a generated file. The name must stand for all the data and
// arguments that the routine's time and result depend on, in every run that
// shares the [Memo]. Exact mode then records them there, and fast mode reuses
// them on any number of SPEs and with any memory.
func (s *SPE) CallOn(item string, r *asm.Routine, args ...int) uint32 {
	s.control(s.chip.Machine.Control.CallCycles + len(args))
	l := s.enter(r, args)
	return s.complete(l, s.costOf(item, l, args))
}

// CallExpecting is like Call, for a routine whose result control code has worked
// out by other means, which is all that fast mode then needs. Exact mode fails if
// the routine's result is another.
func (s *SPE) CallExpecting(result uint32, r *asm.Routine, args ...int) {
	s.control(s.chip.Machine.Control.CallCycles + len(args))
	l := s.enter(r, args)
	if s.chip.Mode == Fast && !r.BranchesOnData && !r.UsesChannels {
		s.complete(l, s.costOfShape(l, args))
	} else if got := s.complete(l, s.costOf("", l, args)); got != result {
		s.Fail(fmt.Errorf("routine %s returns %d, and %d was expected", r.Name, got, result))
	}
}

// enter loads a routine for a call, and notes the call's shapes.
func (s *SPE) enter(r *asm.Routine, args []int) *loaded {
	l := s.load(r)
	if len(args) != len(r.Shapes) {
		s.Fail(fmt.Errorf("routine %s takes %d arguments, not %d", r.Name, len(r.Shapes), len(args)))
	}
	for i, isShape := range r.Shapes {
		if isShape && l.shapes[i] != int32(args[i]) {
			l.shapes[i] = int32(args[i])
			l.cost = nil
		}
	}
	if p := s.chip.profiler; p != nil {
		l.watch = p.routine(r, l.shapes)
	}
	return l
}

// complete charges a call's cost, and returns its result.
func (s *SPE) complete(l *loaded, c *cost) uint32 {
	if !l.UsesChannels {
		s.charge(c, l.Name)
	}
	if s.chip.profiler != nil {
		l.watch.charged += c.cycles.Total()
	}
	return c.result
}

// CallFor is like Call, but the routine is taken to last the given cycles,
// for an experiment whose variable is that duration.
func (s *SPE) CallFor(cycles int64, r *asm.Routine, args ...int) uint32 {
	c := s.costOf("", s.enter(r, args), args)
	s.stats.Instructions += c.instructions
	s.chip.instructions += c.instructions
	s.Work(r.Name, cycles)
	return c.result
}

func (s *SPE) charge(c *cost, activity string) {
	s.stats.Cycles.Add(&c.cycles)
	s.stats.Instructions += c.instructions
	s.chip.instructions += c.instructions
	s.pass(c.cycles.Total(), activity)
}

// execute runs a routine from an empty pipeline to its return. The cost is
// valid until the next call. A routine that uses channels is charged as it goes.
func (s *SPE) execute(l *loaded, args []int) *cost {
	core := s.core
	core.Pipeline.Reset()
	core.PC, core.Return, core.Reg[0] = uint32(l.address), returnAddress, spu.Scalar(returnAddress)
	for i, arg := range args {
		core.Reg[3+i] = spu.Scalar(uint32(arg))
	}
	s.channels.charged = cost{}
	if w := l.watch; w != nil && (w.seen == 0 || l.DataDependent || l.UsesChannels) {
		s.watch(w, l.address)
	}
	most := int64(longestCall)
	if l.UsesChannels {
		most = math.MaxInt64
	}
	if exit := s.run(l.Name, most); exit.Reason != spu.Returned {
		s.crash(fmt.Errorf("the routine stopped with code %#x", exit.Inst.Imm))
	}
	core.Pipeline.Drain()
	s.unwatch()
	if l.UsesChannels {
		s.catchUp(l.Name)
	}
	s.place = nil
	s.channels.charged = cost{core.Pipeline.Cycles, core.Pipeline.Instructions, core.Reg[3][spu.Preferred]}
	if l.NoResult {
		s.channels.charged.result = 0
	}
	return &s.channels.charged
}

// longQuantum is the most cycles that an SPU runs between looks at the outside world.
const longQuantum = 1 << 22

// longestCall is the most cycles that a routine may work on its local store
// alone. A loop that counts down from zero takes more.
const longestCall = 1 << 32

// run executes SPU code until it returns or stops, which must be within most cycles.
func (s *SPE) run(activity string, most int64) spu.Exit {
	c, core := s.chip, s.core
	for {
		before, limit := core.Pipeline.Instructions, core.Pipeline.Cycle+longQuantum
		if c.program != nil {
			if limit = s.pace(activity); s.checkSpin() {
				limit = 0
			}
		}
		exit := core.Run(limit)
		executed := c.executed + core.Pipeline.Instructions - before
		if executed/longQuantum != c.executed/longQuantum || exit.Reason == spu.Paused && c.program == nil {
			if c.poll(); c.err != nil {
				panic(aborted{})
			}
		}
		if c.executed = executed; exit.Reason == spu.Returned {
			return exit
		}
		pc := int(exit.PC)
		s.pc, s.place = pc, s.here
		switch exit.Reason {
		case spu.Stopped:
			return exit
		case spu.Paused:
			if core.Pipeline.Cycle > most {
				s.crash(fmt.Errorf("the routine has not returned in %d cycles; see that each Loop's count is at least 1, or split the call", most))
			}
		case spu.UsesChannel:
			s.useChannel(exit.Inst, activity)
		case spu.LoadRace, spu.StoreRace:
			s.checkAccess(int(exit.Address), 16, exit.Reason == spu.StoreRace)
		case spu.Halted:
			s.Fail(fmt.Errorf("halted by %v", exit.Inst))
		case spu.Invalid:
			s.crash(s.invalid())
		}
	}
}

// invalid says why the word at pc did not execute.
func (s *SPE) invalid() error {
	word := binary.BigEndian.Uint32(s.core.LS[s.pc:])
	if op := isa.Decode(word).Op; op != 0 {
		return fmt.Errorf("only the PowerXCell 8i has %v: use the machine qs22", op)
	}
	if p := s.chip.program; p != nil && !p.image.IsCode(s.pc) {
		return s.astray()
	}
	return fmt.Errorf("unknown opcode in the word %#08x", word)
}

// locate names the routine and source line at an address.
func (s *SPE) locate(pc int) string {
	if p := s.chip.program; p != nil {
		return p.image.Locate(pc)
	}
	for _, l := range s.routines {
		if offset := pc - l.address; offset >= 0 && offset < len(l.Code) {
			if offset/4 < len(l.Lines) {
				return fmt.Sprintf("%s+%#x (%v)", l.Name, offset, l.Lines[offset/4])
			}
			return fmt.Sprintf("%s+%#x", l.Name, offset)
		}
	}
	return fmt.Sprintf("address %#x", pc)
}
