package mfc

import (
	"fmt"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
)

// An Op is a command's opcode, with the architecture's values. The methods rely on their order: the gets and puts lie
// below firstNonTransfer, then come the signals, and from QueueBarrier on the barriers for the whole queue.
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

	// resultHint may be ORed into Put. It asks for the data to be left in a cache, and has no effect in the model.
	resultHint Op = 0x10

	modifiers Op = 0x0f // the field that holds Barrier, Fence and List
)

// noSuchOp is the kind of an opcode that the MFC does not have.
const noSuchOp Op = 0

// kind is the opcode without its modifiers, or noSuchOp. Eieio and Sync are of the kind QueueBarrier.
func (op Op) kind() Op {
	switch {
	case op&Barrier != 0 && op&Fence != 0: // no command has both
		return noSuchOp
	case op&^(Barrier|Fence|List|resultHint) == Put:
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

// IsTransfer reports whether the command is a get or a put, with or without a list. It is also true of an illegal
// opcode below firstNonTransfer, which Check refuses.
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

// MustFollow reports whether a command with opcode op and the given tag must wait for earlier, a command that was
// issued before it.
func (op Op) MustFollow(tag int, earlier *Command) bool {
	if op.OrdersQueue() || earlier.Op.OrdersQueue() {
		return true
	}
	isOrdered := op&(Barrier|Fence) != 0 || earlier.Op&Barrier != 0
	return isOrdered && tag == earlier.Tag
}

// String returns the mnemonic, such as getlf. It leaves out resultHint, and is "barrier" for QueueBarrier, Eieio and
// Sync alike.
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
