package hardware

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// This file implements mfc.Owner, which is what an SPE does for its MFC, the DMA engine. It checks effective addresses,
// copies the bytes of DMA transfers, and wakes the SPE's thread when its commands complete.

// Admit returns an error if t's effective address is not in usable main memory, a local store or an SPE's register.
// A transfer of no bytes may have any address in main memory. If there is no error, Admit prepares for the transfer: it
// sets SPEsInContact, or prefetches the bytes of main memory into the host's cache.
func (s *SPE) Admit(t mfc.Transfer) error {
	chip := s.Chip
	ea := EA(t.EA)
	_, offset, inSPE := chip.speAt(ea)
	if inSPE {
		inStore := offset+t.Size <= len(s.Core.LS)
		isRegister := t.Size == mfc.RegisterSize && chip.isRegister(offset)
		if !inStore && !isRegister {
			return errors.New("that address is in neither a local store nor a signal or mailbox register")
		}
		chip.SPEsInContact = true
		return nil
	}
	if t.Size > 0 && !chip.isUsable(ea, t.Size) {
		return errors.New("that memory is not allocated")
	}
	if !chip.NoData {
		chip.Memory.prefetch(ea, t.Size)
	}
	return nil
}

// Move copies the bytes of t, a transfer of cmd. It takes no modelled time.
func (s *SPE) Move(cmd *mfc.Command, t mfc.Transfer) {
	chip := s.Chip
	ea := EA(t.EA)
	other, offset, inSPE := chip.speAt(ea)
	switch {
	case inSPE:
		s.moveBetweenSPEs(cmd, t, chip.SPE(other), offset)
	case chip.NoData: // nothing to copy
	case cmd.Op.IsGet():
		chip.Memory.Read(ea, s.Core.LS[t.LS:t.LS+t.Size])
		s.Core.Changed(t.LS, t.Size)
	default:
		chip.Memory.Write(ea, s.Core.LS[t.LS:t.LS+t.Size])
		chip.wrote(ea, t.Size)
		const mostChunks = MaxWritten / chunkSize
		if chip.OpenMemory && chip.Memory.chunkCount > mostChunks {
			(*mfcOwner)(s).Fail(cmd, errMemoryFull)
		}
	}
}

// moveBetweenSPEs is Move for an effective address that belongs to the given SPE. offset is as returned by Chip.speAt.
func (s *SPE) moveBetweenSPEs(cmd *mfc.Command, t mfc.Transfer, other *SPE, offset int) {
	chip := s.Chip
	local := s.Core.LS[t.LS : t.LS+t.Size]
	isRegister := chip.isRegister(offset)
	switch {
	case isRegister && cmd.Op.IsGet(): // the local store is left unchanged
	case isRegister:
		word := cmd.Word // a signal command carries its word, and a put reads it from the local store
		if cmd.Op.IsTransfer() {
			word = binary.BigEndian.Uint32(local)
		}
		other.deliver(offset-chip.registerWindow(), word)
	case chip.NoData: // nothing to copy
	case cmd.Op.IsGet():
		s.Core.Write(t.LS, other.Core.LS[offset:offset+t.Size])
	default:
		other.Core.Write(offset, local)
		chip.wrote(EA(t.EA), t.Size)
	}
}

var errMemoryFull = fmt.Errorf("main memory is full: a program can write to %d MiB of it, in blocks of %d KiB",
	MaxWritten/bytesize.MiB, chunkSize/bytesize.KiB)

// wrote tells OnWrite of a range that DMA has written.
func (c *Chip) wrote(at EA, size int) {
	if c.OnWrite != nil {
		c.OnWrite(at, size)
	}
}

// An mfcOwner is an SPE as its MFC sees it: an [mfc.Owner]. It is a type of its own because the interface's
// Fail would clash with the Thread.Fail that an SPE already has.
type mfcOwner SPE

func (o *mfcOwner) Admit(t mfc.Transfer) error          { return (*SPE)(o).Admit(t) }
func (o *mfcOwner) Port(ea uint64) fabric.Port          { return o.Chip.Port(EA(ea)) }
func (o *mfcOwner) Move(c *mfc.Command, t mfc.Transfer) { (*SPE)(o).Move(c, t) }

// Played wakes the thread, which [SPE.playBacklog] has suspended.
func (o *mfcOwner) Played() { o.WakeAt(o.Chip.Events.Now) }

// Notify records a completed or stalled command in the timeline, and wakes the thread if that ends its wait. The
// command has moved the given bytes, and completes or stalls at the given cycle, which may be in the future.
func (o *mfcOwner) Notify(c *mfc.Command, bytes int, at int64) {
	if o.dmaLane != nil {
		o.dmaLane.Record(trace.Span{Name: c.Op.String(), Begin: c.Issued, End: at, Bytes: bytes})
	}
	stillBusy := o.awaited & o.MFC.Busy
	tagsComplete := o.awaited != 0 && stillBusy == 0
	switch {
	case o.awaitsAny:
		o.WakeAt(at)
	case tagsComplete:
		o.WakeAt(max(at, o.MFC.DoneAt(o.awaited)))
	}
}

// Fail ends the run with a fault in command c. Unlike Thread.Fail, it returns.
func (o *mfcOwner) Fail(c *mfc.Command, err error) {
	o.Chip.Fail(&Fault{Thread: o.Name, Place: "its MFC", Cause: illegal(c, err)})
}
