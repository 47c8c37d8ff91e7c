package spu

// Data is the constraint for the elements that DMA can move. They are big-endian, both in main memory and in the local
// store.
type Data interface{ Number | Vector }

// A ListElement is one transfer of a DMA list: its size in bytes in the upper word, and the low word of its effective
// address in the lower one.
type ListElement = uint64

// The opcodes of the MFC, which is an SPE's DMA engine.
const (
	putCommand = 0x20
	getCommand = 0x40
	barrierBit = 1
	fenceBit   = 2
	listBit    = 4
)

// MfcGet starts a DMA transfer that fills ls, in the local store, from the effective (main memory) address ea. The tag,
// from 0 to 31, names the group of commands that the program later waits for. As on the chip, the size of ls must be 1,
// 2, 4 or 8 bytes or a multiple of 16 up to 16 KiB, and both addresses must be aligned to match.
func MfcGet[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, getCommand) }

// MfcGetf is like MfcGet, with a fence: the transfer waits for the earlier commands that have the same tag.
func MfcGetf[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, getCommand|fenceBit) }

// MfcGetb is like MfcGetf, with a barrier: later commands with the same tag also wait for those earlier commands.
func MfcGetb[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, getCommand|barrierBit) }

// MfcGetl is like MfcGet, for a list of transfers. Only the upper word of ea is used.
func MfcGetl[T Data](ls []T, ea uint64, list []ListElement, tag int) {
	transfer(ls, ea, list, tag, getCommand|listBit)
}

// MfcPut starts a DMA transfer that copies ls to the effective address ea. The rules of MfcGet apply.
func MfcPut[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, putCommand) }

// MfcPutf is like MfcPut, with a fence; see MfcGetf.
func MfcPutf[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, putCommand|fenceBit) }

// MfcPutb is like MfcPut, with a barrier; see MfcGetb.
func MfcPutb[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, putCommand|barrierBit) }

// MfcPutl is like MfcPut, for a list of transfers. Only the upper word of ea is used.
func MfcPutl[T Data](ls []T, ea uint64, list []ListElement, tag int) {
	transfer(ls, ea, list, tag, putCommand|listBit)
}

// Channel numbers. They are also in package isa, which compiled code cannot import.
const (
	rdSigNotify1  = 3
	rdSigNotify2  = 4
	wrDec         = 7
	rdDec         = 8
	wrTagMask     = 22
	wrTagUpdate   = 23
	rdTagStat     = 24
	wrOutMbox     = 28
	rdInMbox      = 29
	wrOutIntrMbox = 30
)

// MfcWriteTagMask selects the tags that the MfcReadTagStatus functions report on. Tag n is selected by the bit 1<<n.
func MfcWriteTagMask(mask uint32) { Writech(wrTagMask, mask) }

// MfcReadTagStatusImmediate returns a mask of the selected tags whose commands are all complete. It does not wait.
func MfcReadTagStatusImmediate() uint32 { return tagStatus(updateNow) }

// MfcReadTagStatusAny is like MfcReadTagStatusImmediate, but first waits until one of the tags is complete.
func MfcReadTagStatusAny() uint32 { return tagStatus(updateAny) }

// MfcReadTagStatusAll is like MfcReadTagStatusImmediate, but first waits until all the tags are complete.
func MfcReadTagStatusAll() uint32 { return tagStatus(updateAll) }

// The conditions on which the MFC gives the tags' status.
const (
	updateNow = iota
	updateAny
	updateAll
)

// tagStatus waits until condition holds, and returns the mask of the selected tags that are complete.
func tagStatus(condition uint32) uint32 {
	Writech(wrTagUpdate, condition)
	return Readch(rdTagStat)
}

// ReadInMbox waits for a word in the inbound mailbox, and removes and returns it.
func ReadInMbox() uint32 { return Readch(rdInMbox) }

// StatInMbox returns the number of words in the inbound mailbox.
func StatInMbox() uint32 { return Readchcnt(rdInMbox) }

// WriteOutMbox writes to the outbound mailbox.
func WriteOutMbox(word uint32) { Writech(wrOutMbox, word) }

// WriteOutIntrMbox writes to the outbound interrupt mailbox.
func WriteOutIntrMbox(word uint32) { Writech(wrOutIntrMbox, word) }

// ReadSignal1 waits until the first signal-notification register has been written, and returns and clears its value.
// It panics on the host, which has no signals.
func ReadSignal1() uint32 { return Readch(rdSigNotify1) }

// ReadSignal2 is like ReadSignal1, for the second signal-notification register.
func ReadSignal2() uint32 { return Readch(rdSigNotify2) }

// WriteDecrementer sets the decrementer, the SPU's timer, which counts down from count.
func WriteDecrementer(count uint32) { Writech(wrDec, count) }

// ReadDecrementer returns the decrementer's count.
func ReadDecrementer() uint32 { return Readch(rdDec) }
