package hardware

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// An SPE is one Synergistic Processor Element: an SPU with its local store, its MFC and its mailboxes, and the thread
// that keeps its time.
type SPE struct {
	Thread
	ID   int // counted through chip 0, then chip 1
	Core *spu.Core
	MFC  *mfc.MFC
	Mailboxes
	// Software must be set before the thread starts.
	Software Software
	// PC is the address of the instruction that faults and races are blamed on. See SetPC.
	PC int

	// MayDefer lets the thread put short DMA commands in a backlog (see backlog.go). Their bytes may then be copied
	// earlier or later than other threads would expect. Call Resolve after clearing it.
	MayDefer      bool
	shortCommands int // how many commands in a row could have gone in a backlog, while none was open

	dmaLane *trace.Lane       // nil without a timeline
	claims  [mfc.Tags][]claim // by tag, oldest first; see race.go

	// These tell mfcOwner.Notify when to wake the blocked thread.
	awaited   uint32 // wake it once all the tags in this mask are complete; zero outside such a wait
	awaitsAny bool   // wake it when any command completes or stalls

	waitBegan int64 // the cycle of the latest BeginWait

	// The pipeline keeps its own counts, from zero at each Enter. These are the parts of Pipeline.Cycle and
	// Pipeline.Instructions that have already been added to the thread's.
	chargedCycle, chargedInstructions int64

	locatePC func() string // describes PC; made once, so that SetPC allocates nothing
}

// Software is what runs on an SPE: a kernel's routines, or a whole program.
type Software interface {
	// Locate describes the code address pc for a message, as by its routine and source line.
	Locate(pc int) string
	// FaultAt returns the message of the run-time check that the compiler put at pc as a halt instruction. It returns
	// "" if there is no such check.
	FaultAt(pc int) string
	// CheckWrite is called before DMA or control code writes to a range of the local store.
	CheckWrite(ls, size int)
	// WantsRaces reports whether to search for, and report, the DMA race that the current instruction may be in.
	WantsRaces() bool
	// Race reports a race with a DMA command. issuedAt is what SPE.PC was when that command was issued.
	Race(cause error, issuedAt int)
}

// SPE returns SPE number id, which must exist in the machine. It makes the SPE on first use.
func (c *Chip) SPE(id int) *SPE {
	if c.spes[id] == nil {
		c.spes[id] = c.newSPE(id)
	}
	return c.spes[id]
}

// newSPE returns SPE number id with an empty local store, and with no Software yet.
func (c *Chip) newSPE(id int) *SPE {
	m := &c.Machine.SPU
	core := spu.New(m.Timing(), m.LocalStore(), m.DPCompare)
	s := &SPE{ID: id, Core: core, Mailboxes: newMailboxes()}
	if !c.Interpret {
		c.translations.Attach(s.Core)
	}
	s.init(c, fmt.Sprint("SPE ", id), trace.SPE)
	s.dmaLane = c.Timeline.NewLane(s.Name+" DMA", trace.DMA)
	s.MFC = mfc.New(c.Machine.MFC, (*mfcOwner)(s), s.Core.LS, id, c.Fabric, c.Events)
	s.MFC.Elements = &s.Stats.Traffic
	s.locatePC = func() string { return s.Software.Locate(s.PC) }
	return s
}

// Begin resets the SPE's Stats, at the start of a program. DMA lists that are already queued are not counted further.
func (s *SPE) Begin() {
	s.Stats = trace.Stats{}
	s.MFC.StopCountingQueued()
}

// Mark resets the SPE's Stats in the middle of a program. It first lets the event queue catch up, so that earlier work
// is not counted afterwards.
func (s *SPE) Mark() {
	s.Interact()
	s.Sync()
	s.Begin()
}

// End waits for a program's last commands.
func (s *SPE) End() {
	s.Wait(AllTags)
	s.Sync()
}
