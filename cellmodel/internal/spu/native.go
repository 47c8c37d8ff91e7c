package spu

import (
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/simd"
)

const (
	// A block is translated once the interpreter has spent about as long on it
	// as that takes. The unit is the time to interpret one instruction.
	heatPerRun, heatToInstall, heatToTranslate = 8, 1000, 24

	// Going in and out of translated code takes longer than interpreting this
	// many instructions.
	minDetour = 12

	slice = 1 << 18 // cycles between returns to Go, which may then preempt

	// maxDelay is the longest Timing for which a slice's counts fit 32 bits.
	maxDelay = 1 << 16

	// When any of these runs out, all translations are dropped.
	codeSize  = 8 << 20 // bytes
	poolSize  = 1 << 15 // quadwords
	memoLimit = 1 << 17 // passages or states
)

// A frame is what translated code and Go share, besides the Core.
type frame struct {
	causes tally  // of the cycles that have left the budget
	budget int32  // cycles until the next return to Go
	state  uint32 // the pipeline's
	// At the end of a block, where is a site and next is the PC. Otherwise
	// where is a place, and next is as the event says.
	where, next uint32
	event       event
	resume      uint32 // the offset at which a call starts

	code     uintptr // the address of offset zero
	passages uintptr // of the memo's table
	entries  uintptr // of the running core's offsets
	mask     uint32  // for offsets in that table
	mode     mode    // zero while it is the host's own
	hostMode mode

	_ uint32 // aligns the quadwords

	// A step leaves at most four values behind: its result and a pattern.
	spills [5 * maxBlock]Quad
	undo   [maxBlock]overwritten
	pool   [poolSize]Quad // constants and tables
}

// An overwritten quadword is what a store replaced.
type overwritten struct {
	bytes [16]byte
	word  uint32 // its address, over four
	_     [3]uint32
}

// A place is a step of a block, before that step has had any effect.
func placeOf(b *block, step int) uint32 { return b.pc*maxBlock + uint32(step) }

func (c *Core) stepAt(place uint32) (*block, int) {
	return c.blockAt(place / maxBlock), int(place % maxBlock)
}

// An event is why translated code returned.
type event uint32

const (
	blockEnded     event = iota
	unknownPassage       // a block has run, and the memo lacks its cost
	handOver             // the interpreter must undo next stores, and do the rest of the block
	assist               // the interpreter must compute one step; the code goes on at next
)

// A native holds a group's translations.
type native struct {
	*frame
	memory     *x86.Memory
	memo       memo
	stubs      stubs
	top        int // the offset of the first free byte of code
	translated []*text
	pooled     int // quadwords in use
	// The pool's index of each constant, and of each table.
	constants map[Quad]int
	tables    map[isa.Op]int
}

// prefersNative reports whether to run a block as translated code, and
// translates it if its time has come.
func (c *Core) prefersNative(b *block) bool {
	if c.Interpret || c.Observe != nil {
		return false
	}
	if n := c.native; n != nil && max(n.memo.used, len(n.memo.states)) > memoLimit {
		c.forgetTranslations()
	}
	if b.offset == 0 {
		if b.heat += heatPerRun + len(b.steps); b.heat < heatToInstall+heatToTranslate*len(b.steps) && !c.eager {
			return false
		}
		if b.heat = 0; !c.translate(b) {
			c.forgetTranslations()
			c.native, c.Interpret = nil, true
			return false
		}
	}
	c.entries.link(b.text, len(c.LS))
	return len(b.steps) >= minDetour || !leftToInterpreter(b.last()) || c.eager
}

// newNative returns nil if the host cannot run translated code.
func newNative(t isa.Timing) *native {
	if simd.Best < simd.AVX2 || max(t.DPLatency, t.DPStall, t.BranchMiss, t.HintDelay) > maxDelay {
		return nil
	}
	memory, err := x86.NewMemory(codeSize, int(unsafe.Sizeof(frame{})))
	if err != nil {
		return nil
	}
	n := &native{
		frame: (*frame)(unsafe.Pointer(&memory.Data[0])), memory: memory,
		constants: map[Quad]int{}, tables: map[isa.Op]int{},
	}
	var a x86.Assembler
	if n.stubs.assemble(&a); memory.Install(&a) != nil {
		return nil
	}
	n.code = memory.Base()
	n.reset()
	return n
}

func (n *native) reset() {
	for _, t := range n.translated {
		t.offset = 0
	}
	n.translated, n.top, n.pooled, n.memo = nil, n.stubs.end, 0, newMemo()
	clear(n.constants)
	clear(n.tables)
}

func (c *Core) blockOf(s site) *block { return c.blockAt(c.native.translated[s.index()].pc) }

// runNative executes translated blocks, starting with b. Like interpret, it
// stops at the end of one.
func (c *Core) runNative(b *block, limit int64) ending {
	n, p := c.native, &c.Pipeline
	budget := int32(min(max(limit, p.Cycle)-p.Cycle, slice))
	n.causes, n.budget, n.state, n.resume = tally{}, budget, n.memo.stateOf(p).tag, b.offset
	n.entries = uintptr(unsafe.Pointer(&c.entries.offsets[0]))
	for {
		n.passages = uintptr(unsafe.Pointer(&n.memo.passages[0]))
		n.mask = uint32(len(n.memo.passages)-1) * passageSize
		n.memory.Call(n.stubs.enter, unsafe.Pointer(c))
		if n.event == assist {
			b, i := c.stepAt(n.where)
			s := &b.steps[i]
			s.compute(s.t, s.a, s.b, s.c)
			n.resume = n.next
		} else if at := site(n.where); n.event == unknownPassage {
			n.memo.learn(p.timing, n.state, c.blockOf(at), at.outcome())
			n.resume = uint32(n.stubs.search)
		} else {
			break
		}
	}
	p.charge(int64(budget-n.budget), &n.causes)
	p.enter(n.memo.state(n.state))

	if n.event == handOver {
		for _, old := range slices.Backward(n.undo[:n.next]) {
			copy(c.LS[4*old.word:], old.bytes[:])
		}
		b, i := c.stepAt(n.where)
		p.replay(b, i)
		return c.interpret(b, i)
	}
	at := site(n.where)
	b, c.PC = c.blockOf(at), n.next
	switch last := len(b.steps) - 1; {
	case at.outcome() == stoppedShort:
		return c.interpret(b, last)
	case at.outcome() >= taken && c.PC == c.Return:
		return ending{reason: Returned, step: b.last(), pc: b.address(last)}
	}
	return ending{}
}
