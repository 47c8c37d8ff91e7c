package jit

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/boolean"
)

// A frame holds the state that translated code and Go share. It lies outside Go's heap, so it holds addresses as
// numbers. The running core and its runner keep the memory at those addresses alive.
type frame struct {
	// While translated code runs, causes, budget and state are in host registers. So are where and next, but only as
	// the code leaves a block: at its end, by a side exit, or for a helper call.
	causes spu.Tally // the cycles taken from the budget so far, by cause
	budget int32     // cycles until the next return to Go
	state  spu.Tag   // the tag of the pipeline's state after the last block that ended
	where  uint32    // where the event happened; the event constants give the details
	next   uint32    // what comes next; the event constants give the details

	event  event  // why translated code last returned
	resume uint32 // the offset of the code at which the next call starts

	code    uintptr // the address of the arena's code
	store   uintptr // the address of the core's local store
	guards  uintptr // the address of the core's guards
	entries uintptr // the address of the runner's entries
	slots   uintptr // the address of the transition table's slots
	counts  uintptr // the address of the transition table's counts, if there is a profile
	// slotMask reduces a byte offset modulo the total size of the transition table's slots, which is a power of two.
	slotMask uint32

	// Copies of the core's fields.
	returnAddress uint32
	hintTarget    uint32
	directed      uint32 // not zero if double precision has a rounding mode other than to nearest

	// Settings of the host's floating-point control register.
	mode     mode // the one that translated code has made, or noMode if Go's is still in force
	hostMode mode // Go's; saved when mode is first set

	spills [spillsPerStep * spu.MaxBlock]spu.Quad // values that were evicted from their registers
	undo   [spu.MaxBlock]undoEntry                // one for each store of the transaction
	pool   [poolSize]spu.Quad                     // constants and tables
}

// spillsPerStep sizes the frame's spill slots. A step leaves at most four live values: its result and the three parts
// of a shuffle pattern. The fifth slot per step is room for the current step's temporaries.
const spillsPerStep = 5

// This declaration fails to compile unless the frame's quadwords are aligned.
var _ [0]struct{} = [unsafe.Offsetof(frame{}.spills) % isa.Quadword]struct{}{}

// An undoEntry records the quadword that a store overwrote.
type undoEntry struct {
	bytes [isa.Quadword]byte
	word  uint32                         // its address in the local store, counted in words
	_     [isa.Quadword - wordBytes]byte // keeps the next entry aligned
}

// pointAt points the frame at a runner's arrays, which never move.
func (f *frame) pointAt(r *runner) {
	f.store = addressOf(r.core.LS)
	f.guards = addressOf(r.core.Guards())
	f.entries = addressOf(r.entries)
}

// copyFrom sets the frame's copies of a core's fields.
func (f *frame) copyFrom(core *spu.Core) {
	f.returnAddress = core.Return
	f.hintTarget = core.Pipeline.HintTarget
	f.directed = uint32(boolean.OneIf(!core.RoundsToNearest()))
}

// pointAtSlots points the frame at a table's slots, which move when it grows.
func (f *frame) pointAtSlots(t *spu.Transitions) {
	f.slots = addressOf(t.Slots)
	f.counts = addressOf(t.Counts)
	f.slotMask = uint32(len(t.Slots)-1) * spu.SlotSize
}

// addressOf returns the address of a slice's first element, or 0 for a nil slice.
func addressOf[T any](s []T) uintptr { return alias.Address(unsafe.SliceData(s)) }

// An event is why translated code returned.
type event uint32

const (
	// The budget is spent, the PC has reached the core's return address, or the next block has no translation to enter.
	// frame.where is the spu.Way by which the last block ended, and frame.next is the PC.
	blockEnded event = iota
	// A block has run, and the table lacks its cost. The frame is as for blockEnded.
	unknownTransition
	// A transaction cannot commit. frame.where is the stepID from which the interpreter must do the rest of the block,
	// and frame.next is the number of stores to undo first.
	sideExit
	// The interpreter must compute one step. frame.where is its stepID, and frame.next is the offset of the code that
	// follows it.
	helperCall

	numEvents
)

// A stepID identifies a step by its block's address and its index in that block.
type stepID uint32

func stepIDOf(b *spu.Block, step int) stepID { return stepID(b.PC*spu.MaxBlock + uint32(step)) }

func (id stepID) block() (pc uint32) { return uint32(id / spu.MaxBlock) }
func (id stepID) step() int          { return int(id % spu.MaxBlock) }

func inFrame(offset uintptr) x86.Operand { return rFrame.At(int32(offset)) }

// The memory operands of the frame's fields.
var (
	frameCauses        = inFrame(unsafe.Offsetof(frame{}.causes))
	frameBudget        = inFrame(unsafe.Offsetof(frame{}.budget))
	frameState         = inFrame(unsafe.Offsetof(frame{}.state))
	frameWhere         = inFrame(unsafe.Offsetof(frame{}.where))
	frameNext          = inFrame(unsafe.Offsetof(frame{}.next))
	frameEvent         = inFrame(unsafe.Offsetof(frame{}.event))
	frameResume        = inFrame(unsafe.Offsetof(frame{}.resume))
	frameCode          = inFrame(unsafe.Offsetof(frame{}.code))
	frameStore         = inFrame(unsafe.Offsetof(frame{}.store))
	frameGuards        = inFrame(unsafe.Offsetof(frame{}.guards))
	frameEntries       = inFrame(unsafe.Offsetof(frame{}.entries))
	frameSlots         = inFrame(unsafe.Offsetof(frame{}.slots))
	frameCounts        = inFrame(unsafe.Offsetof(frame{}.counts))
	frameSlotMask      = inFrame(unsafe.Offsetof(frame{}.slotMask))
	frameReturnAddress = inFrame(unsafe.Offsetof(frame{}.returnAddress))
	frameHintTarget    = inFrame(unsafe.Offsetof(frame{}.hintTarget))
	frameDirected      = inFrame(unsafe.Offsetof(frame{}.directed))
	frameMode          = inFrame(unsafe.Offsetof(frame{}.mode))
	frameHostMode      = inFrame(unsafe.Offsetof(frame{}.hostMode))
)

func spillSlot(i int) x86.Operand {
	return inFrame(unsafe.Offsetof(frame{}.spills) + isa.Quadword*uintptr(i))
}

func poolEntry(i int) x86.Operand {
	return inFrame(unsafe.Offsetof(frame{}.pool) + isa.Quadword*uintptr(i))
}

// undoFields returns the memory operands of the fields of the undo log's ith entry.
func undoFields(i int) (bytes, word x86.Operand) {
	entry := unsafe.Offsetof(frame{}.undo) + uintptr(i)*unsafe.Sizeof(undoEntry{})
	bytes = inFrame(entry + unsafe.Offsetof(undoEntry{}.bytes))
	word = inFrame(entry + unsafe.Offsetof(undoEntry{}.word))
	return bytes, word
}
