package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// An SPE is the control code's view of one Synergistic Processor Element.
// Addresses in its local store are plain ints.
type SPE struct {
	thread
	ID   int // counted through chip 0, then chip 1
	SPEs int // how many run this program

	core     *spu.Core
	mfc      *mfc.MFC
	stream   *sampling.Stream // nil if all DMA is simulated
	dmaLane  *trace.Lane
	free     int // the first byte of the local store that is not allocated
	routines []loaded
	layout   int // counts the times that the local store was emptied
	claims   [mfc.Tags][]claim
	busy     func() bool // whether any of awaited has a command in the queue
	awaited  uint32      // the tags that it is blocked on
	inbox    inbox
	channels channels
	atomic   atomicUnit

	pc      int           // of the instruction that last left the core
	here    func() string // words pc
	watcher watcher
	spin    spinCheck
}

const (
	// The control code's own instructions, and its stack, take 4 KiB each at
	// the two ends of the local store.
	reserved = 4 << 10
	// LocalStore is the [UsableStore] of every Cell that was built.
	LocalStore = isa.LocalStore - 2*reserved
)

// UsableStore is the number of bytes of a machine's local store that buffers and
// routines can have.
func UsableStore(m *machine.Machine) int { return m.SPU.LocalStore() - 2*reserved }

// controlActivity is the name of control code's time in a timeline.
const controlActivity = "control"

func (c *Chip) spe(i int) *SPE {
	if c.spes[i] == nil {
		s := &SPE{ID: i, core: c.newCore(), inbox: newInbox()}
		s.init(c, fmt.Sprint("SPE ", i), trace.SPE)
		s.dmaLane = c.Timeline.NewLane(s.name+" DMA", trace.DMA)
		s.mfc = mfc.New(c.Machine.MFC, (*mover)(s), s.core.LS, c.fabric.SPE(i), c.fabric, &c.events)
		s.here = func() string { return s.locate(s.pc) }
		if c.profiler != nil {
			s.spent = s.profileSpent
		}
		s.busy = func() bool { return s.mfc.Busy&s.awaited != 0 }
		s.spe = s
		tallies := []*Stats{&s.stats}
		s.tallies = func() []*Stats { return tallies }
		if c.sampler != nil {
			s.stream = c.sampler.NewStream()
		}
		c.spes[i] = s
	}
	return c.spes[i]
}

// newCore returns a core that shares translations with the chip's others.
func (c *Chip) newCore() *spu.Core {
	m := &c.Machine.SPU
	core := spu.New(m.Timing(), m.LocalStore(), m.DPCompare)
	if !c.Interpret {
		c.translations.Attach(core)
	}
	return core
}

func (s *SPE) reset(spes int) {
	s.SPEs, s.channels, s.stats, s.mfc.Traffic = spes, channels{}, Stats{}, Traffic{}
	s.FreeAll()
}

// FreeAll gives up every buffer, list and routine in the local store.
func (s *SPE) FreeAll() { s.free, s.routines, s.layout = reserved, s.routines[:0], s.layout+1 }

// Mark starts the timed region afresh for this SPE, which leaves out what it
// has done so far, such as making tables or warming up.
func (s *SPE) Mark() {
	s.interact()
	s.Sync()
	s.stats = Stats{}
	s.mfc.Traffic = Traffic{}
	if s.stream != nil {
		s.stream.Mark(s.now)
	}
}

// tally brings the SPE's stats up to date with its MFC's.
func (s *SPE) tally() *Stats {
	if s.stream == nil { // or else each command was counted as it was issued
		s.stats.add(&Stats{Traffic: s.mfc.Traffic}, 1)
	}
	s.mfc.Traffic = Traffic{}
	return &s.stats
}

// Share returns this SPE's part of n items, split as evenly as they can be.
func (s *SPE) Share(n int) (first, count int) {
	first = s.ID * n / s.SPEs
	return first, (s.ID+1)*n/s.SPEs - first
}

// Alloc reserves a buffer in the local store, aligned to a Line. Its contents
// are undefined.
func (s *SPE) Alloc(bytes int) int { return s.reserve(bytes, Line, "a buffer") }

// Free is the size of the largest buffer that Alloc can still give.
func (s *SPE) Free() int { return reserved + UsableStore(&s.chip.Machine) - RoundUp(s.free, Line) }

func (s *SPE) reserve(bytes, align int, what string) int {
	at := RoundUp(s.free, align)
	if bytes < 0 {
		s.Fail(fmt.Errorf("%s cannot have %d bytes", what, bytes))
	}
	usable := UsableStore(&s.chip.Machine)
	if left := reserved + usable - at; bytes > left {
		s.Fail(fmt.Errorf("the local store is full: %s needs %d bytes, and %d of %d are left", what, bytes, left, usable))
	}
	s.free = at + bytes
	return at
}

// LocalEA returns the effective address of a place in any SPE's local store.
func LocalEA(spe, ls int) EA { return speBase + EA(spe)*speStride + EA(ls) }

// Store writes values to the local store, as control code does to hand
// parameters to a routine. It takes a cycle a quadword.
func Store[T Number](s *SPE, ls int, values []T) {
	p := s.touch(ls, len(bytesOf(values)), true)
	copy(p, bytesOf(values))
	swap[T](p)
	s.core.Changed(ls, len(p))
}

// Load is the inverse of Store. It fails in fast mode, which has no data.
func Load[T Number](s *SPE, ls int, values []T) {
	s.needData("it loads from the local store")
	copy(bytesOf(values), s.touch(ls, len(bytesOf(values)), false))
	swap[T](bytesOf(values))
}

// touch checks and charges an access by control code.
func (s *SPE) touch(ls, bytes int, writes bool) []byte {
	if ls < 0 || ls+bytes > len(s.core.LS) {
		s.Fail(fmt.Errorf("%d bytes at %#x are outside the local store", bytes, ls))
	}
	s.access(ls, bytes, writes)
	s.control(RoundUp(bytes, 16) / 16)
	return s.core.LS[ls : ls+bytes]
}

func (s *SPE) control(cycles int) {
	s.checkTurn()
	s.spend(trace.SingleIssue, int64(cycles), controlActivity)
}
