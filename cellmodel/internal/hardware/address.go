package hardware

import (
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An EA is an effective address: a place in main memory, or in an SPE as the rest of the chip sees it.
type EA uint64

// Add returns the address a number of bytes further on.
func (a EA) Add(bytes int) EA { return a + EA(bytes) }

const (
	// The map of effective addresses. Allocated main memory lies between firstEA and speBase. From speBase on, each SPE
	// has a range of speStride bytes, which holds its local store and its registers. The SPEs' ranges are those that
	// the PlayStation 3's own operating system gives to a group of SPU threads.
	firstEA   EA = 1 << 16     // the first allocation; not zero, so that a null address faults
	speBase   EA = 0xf000_0000 // the start of SPE 0's local store
	speStride EA = 0x10_0000   // from one local store to the next
)

// LocalEA returns the effective address of a place in an SPE's local store.
func LocalEA(spe, ls int) EA { return speBase + EA(spe)*speStride + EA(ls) }

// An SPE's registers that DMA can write, as offsets from the start of its local store. They lie where the chip has
// them, in the block of registers that follows a local store of 256 KiB (the architecture's "problem state area").
const (
	MailboxRegister = 0x4400c // the inbound mailbox
	Signal1Register = 0x5400c
	Signal2Register = 0x5c00c
)

// registerWindow returns the amount to add to a register's offset. It is normally 0. A local store of over 256 KiB
// would overlap the registers, so on such a machine they move to a window past all the local stores.
func (c *Chip) registerWindow() int {
	// 128 is a power of two, and at least machine.MaxSPEs. The amount is therefore a single bit that no SPE's own
	// offset from speBase has, so speAt can mask it out. The window's addresses still fit the 32 bits that an element
	// of a DMA list has for them.
	const pastAllStores = 128 * int(speStride)
	if c.Machine.SPU.LocalStore() > isa.LocalStore {
		return pastAllStores
	}
	return 0
}

// RegisterEA returns the effective address of one of an SPE's registers.
func (c *Chip) RegisterEA(spe, register int) EA { return LocalEA(spe, c.registerWindow()+register) }

// IsRegisterEA reports whether an address is that of any SPE's register.
func (c *Chip) IsRegisterEA(ea EA) bool {
	_, offset, inSPE := c.speAt(ea)
	return inSPE && c.isRegister(offset)
}

// isRegister reports whether an offset from an SPE's local store is that of a register.
func (c *Chip) isRegister(offset int) bool {
	register := offset - c.registerWindow()
	return register == MailboxRegister || register == Signal1Register || register == Signal2Register
}

// speAt returns the SPE whose address range contains ea, and the offset from the start of that SPE's local store. The
// offset includes any registerWindow. ok is false if no SPE's range contains ea.
func (c *Chip) speAt(ea EA) (spe, offset int, ok bool) {
	ea -= speBase                         // a lower address wraps round, to an index that no SPE has
	window := ea & EA(c.registerWindow()) // zero unless ea is in the window
	index := (ea - window) / speStride
	offset = int(window + ea%speStride)
	return int(index), offset, index < EA(len(c.spes))
}

// Port returns the SPE or memory controller that serves ea.
func (c *Chip) Port(ea EA) fabric.Port {
	spe, _, inSPE := c.speAt(ea)
	if inSPE {
		return c.Fabric.SPE(spe)
	}
	return fabric.Memory(c.home(ea))
}

// isUsable reports whether DMA may use a range of main memory.
func (c *Chip) isUsable(ea EA, size int) bool { return c.OpenMemory || c.Memory.allocated(ea, size) }
