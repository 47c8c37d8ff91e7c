package spu

// Data is the constraint for the elements that DMA can move. They are big-endian, both in main memory and in the local
// store.
type Data interface{ Number | Vector }

// A ListElement is one transfer of a DMA list: its size in bytes in the upper word, and the low word of its effective
// address in the lower one.
type ListElement = uint64

// The opcodes of the MFC, which is the SPU's DMA engine, and the bits that modify them, as the Cell Broadband Engine
// Architecture defines them.
const (
	putCommand = 0x20
	getCommand = 0x40
	barrierBit = 1
	fenceBit   = 2
	listBit    = 4
)

// MfcGet starts a DMA transfer that fills ls, in the local store, from the effective (main memory) address ea. The tag,
// from 0 to 31, names the group of commands that the program later waits for. As on the chip, the size of ls must be 1,
// 2, 4 or 8 bytes or a multiple of 16 up to 16 KiB. Both addresses must be multiples of the size or of 16,
// whichever is smaller, and their lowest four bits must be equal.
func MfcGet[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, getCommand) }

// MfcGetf is like MfcGet, with a fence: the transfer waits for the earlier commands that have the same tag.
func MfcGetf[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, getCommand|fenceBit) }

// MfcGetb is like MfcGetf, with a barrier: later commands with the same tag also wait for those earlier commands.
func MfcGetb[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, getCommand|barrierBit) }

// MfcGetl is like MfcGet, for a list of transfers. Only the upper word of ea is used: the list gives the lower words.
func MfcGetl[T Data](ls []T, ea uint64, list []ListElement, tag int) {
	transfer(ls, ea, list, tag, getCommand|listBit)
}

// MfcPut starts a DMA transfer that copies ls to the effective address ea. The rules of MfcGet apply.
func MfcPut[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, putCommand) }

// MfcPutf is like MfcPut, with a fence; see MfcGetf.
func MfcPutf[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, putCommand|fenceBit) }

// MfcPutb is like MfcPut, with a barrier; see MfcGetb.
func MfcPutb[T Data](ls []T, ea uint64, tag int) { transfer(ls, ea, nil, tag, putCommand|barrierBit) }

// MfcPutl is like MfcPut, for a list of transfers; see MfcGetl.
func MfcPutl[T Data](ls []T, ea uint64, list []ListElement, tag int) {
	transfer(ls, ea, list, tag, putCommand|listBit)
}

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
