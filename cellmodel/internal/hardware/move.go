package hardware

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file implements mfc.Owner for an SPE. It checks effective addresses, copies the bytes of DMA transfers, and
// wakes the thread when its commands complete.

// Admit returns an error if t's effective address is not in usable main memory, a local store or an SPE's register.
// Otherwise it prepares for the transfer: it sets SPEsInContact, or prefetches the bytes of main memory.
func (s *SPE) Admit(t mfc.Transfer) error {
	chip := s.Chip
	ea := EA(t.EA)
	_, offset, mapped := chip.mapped(ea)
	if mapped {
		inStore := offset+t.Size <= len(s.Core.LS)
		isRegister := t.Size == mfc.RegisterSize && chip.isRegister(offset)
		if !inStore && !isRegister {
			return errors.New("that address is in neither a local store nor a signal or mailbox register")
		}
		chip.SPEsInContact = true
		return nil
	}
	if t.Size > 0 && !chip.OpenMemory && !chip.Memory.allocated(ea, t.Size) {
		return errors.New("that memory is not allocated")
	}
	if !chip.NoData {
		chip.Memory.prefetch(ea, t.Size)
	}
	return nil
}

// Move copies the bytes of t, a transfer of cmd. See [mfc.Owner] for when it is called.
func (s *SPE) Move(cmd *mfc.Command, t mfc.Transfer) {
	chip := s.Chip
	ea := EA(t.EA)
	other, offset, mapped := chip.mapped(ea)
	switch {
	case mapped:
		s.moveBetweenSPEs(cmd, t, chip.SPE(other), offset)
	case chip.NoData: // nothing to copy
	case cmd.Op.IsGet():
		chip.Memory.Read(ea, s.Core.LS[t.LS:t.LS+t.Size])
		s.Core.Changed(t.LS, t.Size)
	default:
		chip.Memory.Write(ea, s.Core.LS[t.LS:t.LS+t.Size])
		chip.wrote(ea, t.Size)
		if chip.OpenMemory && chip.Memory.chunks > MaxWritten/chunkSize {
			(*mfcOwner)(s).Fail(cmd, errMemoryFull)
		}
	}
}

// moveBetweenSPEs is Move for an effective address that belongs to the SPE other. offset is as returned by Chip.mapped.
func (s *SPE) moveBetweenSPEs(cmd *mfc.Command, t mfc.Transfer, other *SPE, offset int) {
	chip := s.Chip
	local := s.Core.LS[t.LS : t.LS+t.Size]
	get := cmd.Op.IsGet()
	switch {
	case chip.isRegister(offset):
		if cmd.Op.IsTransfer() { // a signal command has its word already
			cmd.Word = binary.BigEndian.Uint32(local)
		}
		if !get { // a get of a register leaves the local store unchanged
			other.deliver(offset-chip.registerWindow(), cmd.Word)
		}
	case chip.NoData: // nothing to copy
	case get:
		s.Core.Write(t.LS, other.Core.LS[offset:offset+t.Size])
	default:
		other.Core.Write(offset, local)
		chip.wrote(EA(t.EA), t.Size)
	}
}

var errMemoryFull = fmt.Errorf("main memory is full: a program can write to %d MiB of it, in blocks of %d KiB",
	MaxWritten>>20, chunkSize>>10)

// wrote tells OnWrite of a range that DMA has written.
func (c *Chip) wrote(at EA, size int) {
	if c.OnWrite != nil {
		c.OnWrite(at, size)
	}
}

// An mfcOwner is an SPE as its MFC sees it: an [mfc.Owner].
type mfcOwner SPE

func (o *mfcOwner) Admit(t mfc.Transfer) error          { return (*SPE)(o).Admit(t) }
func (o *mfcOwner) Port(ea uint64) fabric.Port          { return o.Chip.Port(EA(ea)) }
func (o *mfcOwner) Move(c *mfc.Command, t mfc.Transfer) { (*SPE)(o).Move(c, t) }

// Played wakes the thread in playBacklog.
func (o *mfcOwner) Played() { o.WakeAt(o.Chip.Events.Now) }

// Notify records a completed or stalled command in the timeline, and wakes the thread if that ends its wait.
func (o *mfcOwner) Notify(c *mfc.Command, bytes int, at int64) {
	if o.dmaLane != nil {
		o.dmaLane.Record(trace.Span{Name: c.Op.String(), Begin: c.Issued, End: at, Bytes: bytes})
	}
	switch {
	case o.awaitsAny:
		o.WakeAt(at)
	case o.awaited != 0 && o.awaited&o.MFC.Busy == 0:
		o.WakeAt(max(at, o.MFC.DoneAt(o.awaited)))
	}
}

// Fail ends the run with a fault in command c. Unlike Thread.Fail, it returns.
func (o *mfcOwner) Fail(c *mfc.Command, err error) {
	o.Chip.Fail(&Fault{Thread: o.Name, Place: "its MFC", Cause: illegal(c, err)})
}
