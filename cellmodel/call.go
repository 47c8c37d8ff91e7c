package cellmodel

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// returnAddress stands for the control code, in the link register.
const returnAddress = 0x10

// loaded is a routine in a local store, with its latest call in fast mode.
type loaded struct {
	*asm.Routine
	address int
	args    callArgs
	cost    *cost
	watch   *watch // of its latest call, in a profile
}

// A cost is what one call of a routine takes.
type cost struct {
	cycles       trace.Breakdown
	instructions int64
	result       uint32
}

type callArgs [asm.MaxArgs]int32

type callKey struct {
	routine *asm.Routine
	spu     machine.SPU
	args    callArgs // the shapes; of the others, at most their alignment
}

// A Memo remembers the cost of routines for fast mode. Chips that run at the
// same time may share one. The zero value is empty.
type Memo struct{ costs sync.Map }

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

// Call runs a routine and returns the preferred word of its result. In fast
// mode, that is the result of the last call that was really executed.
func (s *SPE) Call(r *asm.Routine, args ...int) uint32 {
	s.control(s.chip.Machine.Control.CallCycles + len(args))
	c := s.costOf(r, args)
	if !r.UsesChannels {
		s.charge(c, r.Name)
	}
	if s.chip.profiler != nil {
		s.load(r).watch.charged += c.cycles.Total()
	}
	return c.result
}

// CallFor is like Call, but the routine is taken to last the given cycles,
// for an experiment whose variable is that duration.
func (s *SPE) CallFor(cycles int64, r *asm.Routine, args ...int) uint32 {
	c := s.costOf(r, args)
	s.stats.Instructions += c.instructions
	s.Work(r.Name, cycles)
	return c.result
}

func (s *SPE) charge(c *cost, activity string) {
	s.stats.Cycles.Add(&c.cycles)
	s.stats.Instructions += c.instructions
	s.pass(c.cycles.Total(), activity)
}

// costOf executes a call, or in fast mode finds one like it.
func (s *SPE) costOf(r *asm.Routine, args []int) *cost {
	l := s.load(r)
	if len(args) != len(r.Shapes) {
		s.Fail(fmt.Errorf("routine %s takes %d arguments, not %d", r.Name, len(r.Shapes), len(args)))
	}
	var shape callArgs
	for i, arg := range args {
		if r.Shapes[i] {
			shape[i] = int32(arg)
		} else if r.DataDependent {
			shape[i] = int32(arg % 16)
		}
	}
	if p := s.chip.profiler; p != nil {
		l.watch = p.routine(r, shape)
	}
	if s.chip.Mode == Exact || r.UsesChannels {
		return s.execute(l, args)
	}
	if l.cost != nil && l.args == shape {
		return l.cost
	}
	key := callKey{r, s.chip.Machine.SPU, shape}
	if r.DataDependent {
		return s.sample(key, l, args)
	}
	known, ok := s.chip.Memo.costs.Load(key)
	if !ok {
		measured := *s.execute(l, args)
		known, _ = s.chip.Memo.costs.LoadOrStore(key, &measured)
	}
	l.args, l.cost = shape, known.(*cost)
	return l.cost
}

// A sample estimates the cost of a routine whose branches depend on its data,
// from the calls on this chip that were executed.
type sample struct {
	calls, executed int64
	sum             Stats
	mean            cost
}

// sample executes the first few calls and then ever fewer, about eight for each
// doubling of their number, and charges the rest the mean.
func (s *SPE) sample(key callKey, l *loaded, args []int) *cost {
	c := s.chip
	if c.samples == nil {
		c.samples = map[callKey]*sample{}
	}
	x := c.samples[key]
	if x == nil {
		x = new(sample)
		c.samples[key] = x
	}
	if x.calls++; x.calls < 1<<(x.executed/8)*(8+x.executed%8)-7 {
		return &x.mean
	}
	measured := s.execute(l, args)
	x.executed++
	x.sum.add(&Stats{Cycles: measured.cycles, Instructions: measured.instructions}, 1, 1)
	var mean Stats
	mean.add(&x.sum, 1/float64(x.executed), 1/float64(x.executed))
	x.mean = cost{mean.Cycles, mean.Instructions, measured.result}
	return measured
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
