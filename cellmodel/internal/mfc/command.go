package mfc

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// The architecture's limits.
const (
	Tags         = 32                // tag groups
	MaxTransfer  = 16 * bytesize.KiB // bytes in one command or list element
	MaxList      = 2048              // elements in one list
	ElementSize  = 8                 // bytes in one list element
	RegisterSize = 4                 // bytes in a signal or mailbox register
)

// AllTags is the mask of every tag group.
const AllTags = 1<<Tags - 1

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
	Tag    int         // the tag group, from 0 to Tags-1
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
// Such a command is certain to send a request to memory, and holds back only later commands that have a fence or a
// barrier of their own.
func (c *Command) isSimple() bool {
	isPlainTransfer := c.Op.IsTransfer() && c.Op&(Barrier|List) == 0
	return isPlainTransfer && c.Size > 0 && c.Target.IsMemory()
}

// String describes the command for an error message.
func (c *Command) String() string {
	if c.Op.IsList() {
		return fmt.Sprintf("%v of %d elements (local %#x, tag %d)", c.Op, c.Size/ElementSize, c.LS, c.Tag)
	}
	return fmt.Sprintf("%v of %d bytes (local %#x, effective %#x, tag %d)", c.Op, c.Size, c.LS, c.EA, c.Tag)
}
