package isa

// Channels are the ports through which an SPU starts DMA, and reaches its mailboxes, signals, events and timer. These
// are their numbers. Rd is for read, and Wr for write. Except for the last three, the names are the architecture's
// without the SPU_ or MFC_ prefix.
const (
	RdEventStat  = 0  // the pending events that the event mask allows
	WrEventMask  = 1  // chooses the events of interest
	WrEventAck   = 2  // acknowledges events
	RdSigNotify1 = 3  // the first signal register, which other processors write
	RdSigNotify2 = 4  // the second
	WrDec        = 7  // sets the decrementer, a timer that counts down
	RdDec        = 8  // the decrementer
	WrMSSyncReq  = 9  // asks for an event once the transfers to this SPU that are under way have finished
	RdEventMask  = 11 // what was last written to WrEventMask
	RdTagMask    = 12 // what was last written to WrTagMask
	RdMachStat   = 13 // the machine's status, such as whether interrupts are enabled
	WrSRR0       = 14 // sets the address to which an interrupt returns
	RdSRR0       = 15 // that address

	// A DMA command is written to these six.
	LSA   = 16 // the address in the local store
	EAH   = 17 // the high word of the address in main memory, the effective address
	EAL   = 18 // its low word; for a list command, the list's address in the local store
	Size  = 19 // the bytes to move; for a list command, the bytes of the list
	TagID = 20 // the tag, a number by which the SPU can wait for the command
	Cmd   = 21 // the opcode; writing it issues the command

	WrTagMask       = 22 // chooses the tags to wait for
	WrTagUpdate     = 23 // asks for their status: at once, or when any or all of them have finished
	RdTagStat       = 24 // the chosen tags whose commands have all finished
	RdListStallStat = 25 // the tags of the DMA lists that have stalled
	WrListStallAck  = 26 // lets a tag's stalled list go on
	RdAtomicStat    = 27 // the outcome of the latest atomic command
	WrOutMbox       = 28 // the outbound mailbox
	RdInMbox        = 29 // the inbound mailbox
	WrOutIntrMbox   = 30 // the outbound mailbox that interrupts its reader

	// These three send marks to the performance monitor.
	SetBookmark  = 69
	StartMonitor = 70
	StopMonitor  = 71
)
