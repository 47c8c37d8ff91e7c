package mfc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The architecture's limits.
const (
	Tags         = 32       // tag groups
	MaxTransfer  = 16 << 10 // bytes in one command or list element
	MaxList      = 2048     // elements in one list
	ElementSize  = 8        // bytes in one list element
	RegisterSize = 4        // bytes in a signal or mailbox register
)

// AllTags is the mask of every tag group.
const AllTags = 1<<Tags - 1

// An Op is a command's opcode, with the architecture's values. The methods rely on their order: every get and put is
// less than Signal, and every signal is less than QueueBarrier.
type Op uint8

const (
	Put    Op = 0x20 // copies from the local store to an effective address
	Get    Op = 0x40 // copies from an effective address to the local store
	Signal Op = 0xa0 // sndsig: writes a word to an SPE's signal register

	// These modifiers are ORed into the opcodes above. A signal cannot have List.
	Barrier Op = 1 // the command runs after the earlier commands of its tag, and before the later ones
	Fence   Op = 2 // the command runs after the earlier commands of its tag
	List    Op = 4 // the command's transfers are in a DMA list

	// These three move nothing, and the model treats them alike: each runs after all earlier commands and before all
	// later ones, whatever their tags.
	QueueBarrier Op = 0xc0
	Eieio        Op = 0xc8
	Sync         Op = 0xcc

	// No opcode from firstNonTransfer on is a get or a put.
	firstNonTransfer Op = 0x80

	result Op = 0x10 // a cache hint on put, with no effect here

	modifiers Op = 0x0f // the bits of a get that may vary
)

// noSuchOp is the kind of an opcode that the MFC does not have.
const noSuchOp Op = 0

// kind is the opcode without its modifiers, or noSuchOp. Eieio and Sync are of the kind QueueBarrier.
func (op Op) kind() Op {
	switch {
	case op&(Barrier|Fence) == Barrier|Fence: // no command has both
		return noSuchOp
	case op&^(Barrier|Fence|List|result) == Put:
		return Put
	case op&^(Barrier|Fence|List) == Get:
		return Get
	case op&^(Barrier|Fence) == Signal:
		return Signal
	case op == QueueBarrier || op == Eieio || op == Sync:
		return QueueBarrier
	}
	return noSuchOp
}

// IsTransfer reports whether the command is a get or a put, with or without a list.
func (op Op) IsTransfer() bool { return op < firstNonTransfer }

// OrdersQueue reports whether a command that has passed Check is a barrier for the whole queue.
func (op Op) OrdersQueue() bool { return op >= QueueBarrier }

// IsGet reports whether the command fills the local store.
func (op Op) IsGet() bool { return op&^modifiers == Get }

// Direction is the way that the command's bytes go.
func (op Op) Direction() fabric.Direction {
	if op.IsGet() {
		return fabric.In
	}
	return fabric.Out
}

// IsList reports whether the command's EA and Size describe a list.
func (op Op) IsList() bool { return op.IsTransfer() && op&List != 0 }

// Orders reports whether a command with opcode op and the given tag must wait for earlier, a command that was issued
// before it.
func (op Op) Orders(tag int, earlier *Command) bool {
	if op.OrdersQueue() || earlier.Op.OrdersQueue() {
		return true
	}
	isOrdered := op&(Barrier|Fence) != 0 || earlier.Op&Barrier != 0
	return isOrdered && tag == earlier.Tag
}

func (op Op) String() string {
	var name strings.Builder
	switch op.kind() {
	case Put:
		name.WriteString("put")
	case Get:
		name.WriteString("get")
	case Signal:
		name.WriteString("sndsig")
	case QueueBarrier:
		return "barrier"
	default:
		return fmt.Sprintf("command %#x", uint8(op))
	}
	if op.IsList() {
		name.WriteString("l")
	}
	if op&Barrier != 0 {
		name.WriteString("b")
	}
	if op&Fence != 0 {
		name.WriteString("f")
	}
	return name.String()
}

// A Transfer is one run of bytes between the local store and an effective address.
type Transfer struct {
	LS   int    // the address in the local store
	EA   uint64 // the effective address
	Size int    // in bytes
}

// A Command is what the SPU writes to the MFC's channels. In a list command, the low word of EA is the list's place in
// the local store, and Size is the list's length in bytes.
type Command struct {
	Op     Op
	Target fabric.Port // the memory controller or SPE that serves EA; unused in a list command
	Moved  bool        // its bytes have been moved already, so it only takes time
	Word   uint32      // the value that the command writes, if EA is a signal or mailbox register
	Tag    int
	Transfer
	Issued int64 // the cycle in which the SPU issued it
}

// Set copies other to c, field by field. A struct assignment would use wide loads, and those stall the host's processor
// when the fields have just been written one at a time (a store-forwarding stall).
func (c *Command) Set(other *Command) {
	c.Op = other.Op
	c.Target = other.Target
	c.Moved = other.Moved
	c.Word = other.Word
	c.Tag = other.Tag
	c.LS = other.LS
	c.EA = other.EA
	c.Size = other.Size
	c.Issued = other.Issued
}

// IsSingle reports whether a command that has passed Check is described by its own Transfer: it is neither a list
// nor a barrier for the whole queue.
func (c *Command) IsSingle() bool { return !c.Op.OrdersQueue() && !c.Op.IsList() }

// movesBytes reports whether a command that is not a list makes any bus request.
func (c *Command) movesBytes() bool { return !c.Op.OrdersQueue() && c.Size > 0 }

// isSimple reports whether c is a get or put of at least one byte of main memory, with no list and no barrier.
func (c *Command) isSimple() bool {
	return c.Op.IsTransfer() && c.Op&(Barrier|List) == 0 && c.Size > 0 && c.Target.IsMemory()
}

func (c *Command) String() string {
	if c.Op.IsList() {
		return fmt.Sprintf("%v of %d elements (local %#x, tag %d)", c.Op, c.Size/ElementSize, c.LS, c.Tag)
	}
	return fmt.Sprintf("%v of %d bytes (local %#x, effective %#x, tag %d)", c.Op, c.Size, c.LS, c.EA, c.Tag)
}

// Check returns the reason why the MFC would refuse the command, or nil if it is legal. storeSize is the size of the
// local store in bytes. A list's elements are checked later, as they are fetched.
func (c *Command) Check(storeSize int) error {
	kind := c.Op.kind()
	switch {
	case kind == noSuchOp:
		return errors.New("the MFC has no such command")
	case c.Tag < 0 || c.Tag >= Tags:
		return fmt.Errorf("tags are 0 to %d", Tags-1)
	case kind == QueueBarrier:
		return nil
	case kind == Signal && c.Size != RegisterSize:
		return errors.New("a signal is 4 bytes")
	case c.Op.IsList():
		return c.checkList(storeSize)
	case c.isLegalQuadwords(storeSize):
		return nil
	}
	return c.Transfer.check(storeSize)
}

// ListAddress is where a list command's list lies in the local store.
func (c *Command) ListAddress() int { return int(uint32(c.EA)) }

func (c *Command) checkList(storeSize int) error {
	switch {
	case c.Size < 0 || c.Size%ElementSize != 0 || c.Size > MaxList*ElementSize:
		return fmt.Errorf("a list is up to %d elements of %d bytes", MaxList, ElementSize)
	case c.ListAddress()%ElementSize != 0 || c.ListAddress()+c.Size > storeSize:
		return fmt.Errorf("a list must lie in the local store at a multiple of %d", ElementSize)
	case c.LS < 0 || c.LS >= storeSize:
		return errors.New("it starts outside the local store")
	}
	return nil
}

// MovesQuadwords reports whether a command is a get or put of whole quadwords that passes Check, and has no modifier
// but perhaps Fence.
func (c *Command) MovesQuadwords(storeSize int) bool {
	kind := c.Op &^ Fence
	return (kind == Get || kind == Put) && uint(c.Tag) < Tags && c.isLegalQuadwords(storeSize)
}

// isLegalQuadwords reports whether t is legal and moves whole, aligned quadwords. It is a fast path that lets most
// transfers skip check.
func (t Transfer) isLegalQuadwords(storeSize int) bool {
	isAligned := (uint64(t.LS)|t.EA|uint64(t.Size))%isa.Quadword == 0
	// The comparisons are unsigned, so that a negative size or address fails too.
	return isAligned && uint(t.Size) <= MaxTransfer && uint(t.LS) <= uint(storeSize-t.Size)
}

// check returns the reason why the MFC would refuse the transfer, or nil if it is legal.
func (t Transfer) check(storeSize int) error {
	small := t.Size == 1 || t.Size == 2 || t.Size == 4 || t.Size == 8
	switch {
	case t.Size < 0 || t.Size > MaxTransfer:
		return fmt.Errorf("one transfer moves 0 to %d bytes", MaxTransfer)
	case !small && t.Size%isa.Quadword != 0:
		return errors.New("a size is 1, 2, 4, 8 or a multiple of 16")
	case small && (t.LS%t.Size != 0 || uint64(t.LS%isa.Quadword) != t.EA%isa.Quadword):
		return fmt.Errorf("both addresses must be multiples of %d, at the same place in a quadword", t.Size)
	case !small && t.Size > 0 && (t.LS%isa.Quadword != 0 || t.EA%isa.Quadword != 0):
		return errors.New("both addresses must be multiples of 16")
	case t.LS < 0 || t.LS+t.Size > storeSize:
		return errors.New("it runs past the end of the local store")
	}
	return nil
}

// Element decodes element i of c's list, which is in store. stall is the element's stall-and-notify bit, which pauses
// the list after this element until the SPU acknowledges it.
//
// ls is the local-store address at which the previous element's data end, or c.LS for element 0. Each element's data
// start in a new quadword, at the same offset within it as the element's effective address.
func (c *Command) Element(store []byte, i, ls int) (t Transfer, stall bool) {
	const (
		stallBit  = 1 << 63
		sizeShift = 32
		sizeMask  = 0x7fff
		lowWord   = 1<<32 - 1 // of the effective address
	)
	element := binary.BigEndian.Uint64(store[c.ListAddress()+i*ElementSize:])
	t.EA = (c.EA &^ lowWord) | (element & lowWord)
	t.Size = int((element >> sizeShift) & sizeMask)
	if i > 0 {
		ls += isa.Quadword - 1 // so as to round up
	}
	t.LS = (ls &^ (isa.Quadword - 1)) + int(t.EA%isa.Quadword)
	return t, element&stallBit != 0
}
