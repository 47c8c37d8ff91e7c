package isa

// Channels are the ports through which an SPU starts DMA, and reaches its mailboxes, signals, events and timer. These
// are their numbers, under the architecture's names without the SPU_ or MFC_ prefix. Rd is for read, and Wr for write.
const (
	RdEventStat     = 0
	WrEventMask     = 1
	WrEventAck      = 2
	RdSigNotify1    = 3
	RdSigNotify2    = 4
	WrDec           = 7
	RdDec           = 8
	WrMSSyncReq     = 9
	RdEventMask     = 11
	RdTagMask       = 12
	RdMachStat      = 13
	WrSRR0          = 14
	RdSRR0          = 15
	LSA             = 16
	EAH             = 17
	EAL             = 18
	Size            = 19
	TagID           = 20
	Cmd             = 21
	WrTagMask       = 22
	WrTagUpdate     = 23
	RdTagStat       = 24
	RdListStallStat = 25
	WrListStallAck  = 26
	RdAtomicStat    = 27
	WrOutMbox       = 28
	RdInMbox        = 29
	WrOutIntrMbox   = 30

	// These three send marks to the performance monitor.
	SetBookmark  = 69
	StartMonitor = 70
	StopMonitor  = 71
)
