package spu

// These are the numbers of the channels (see [Readch]), under the architecture's names: rd is for reading, and wr for
// writing. They are also in package isa, which compiled code cannot import.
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

// ReadInMbox waits for a word in the inbound mailbox, and removes and returns it.
func ReadInMbox() uint32 { return Readch(rdInMbox) }

// StatInMbox returns the number of words in the inbound mailbox.
func StatInMbox() uint32 { return Readchcnt(rdInMbox) }

// WriteOutMbox waits for room in the outbound mailbox, and adds a word to it.
func WriteOutMbox(word uint32) { Writech(wrOutMbox, word) }

// WriteOutIntrMbox is like WriteOutMbox, for the outbound interrupt mailbox.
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
