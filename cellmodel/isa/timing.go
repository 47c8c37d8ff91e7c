package isa

// A Class is a group of instructions that share a pipe and a latency. The even pipe's classes come first, and the odd
// pipe's start at NopOdd.
type Class uint8

const (
	Fixed       Class = iota // add, logic, compare, load immediate
	Shift                    // word and halfword shifts and rotates
	Byte                     // counts, differences, averages and sums of bytes
	Single                   // single-precision arithmetic
	Multiply                 // integer multiplies, and conversions between integers and singles; also fi and fscrwr
	Double                   // double-precision arithmetic
	NopEven                  // nop, which does nothing on the even pipe
	NopOdd                   // lnop, which does nothing on the odd pipe
	Shuffle                  // shuffles, quadword shifts, masks, estimates
	LoadStore                // loads and stores, which always move a quadword: 16 bytes
	BranchHint               // hints, which tell the SPU where a later branch will go
	BranchUnit               // branches, stop and sync; also orx, an OR across words, which is timed like them
	ChannelUnit              // channels and special-purpose registers
)

// Odd reports whether the class issues on the odd pipe. The SPU can issue one instruction per cycle on each of its two
// pipes, the even and the odd.
func (c Class) Odd() bool { return c >= NopOdd }

// Timing holds the issue rules of a chip. To describe another chip, change a copy of [CellBE].
type Timing struct {
	// The latency of each [Class] that has results, in cycles. Each is at least 1, and below 65,536.
	FixedLatency    int
	ShiftLatency    int
	ByteLatency     int
	SPLatency       int // for class Single
	MultiplyLatency int
	DPLatency       int // for class Double
	ShuffleLatency  int
	LoadLatency     int // for class LoadStore
	LinkLatency     int // for class BranchUnit, where the result is a call's return address, or orx's word
	ChannelLatency  int

	SingleIssue bool // no two instructions issue in one cycle
	DPStall     int  // cycles with no issue after a Double instruction; if 0, Double may dual-issue
	BranchMiss  int  // cycles lost to a branch that was not predicted
	HintDelay   int  // cycles from a hint to the earliest issue of its target
	HintGap     int  // instructions needed between a hint and its branch
}

// CellBE is the timing of the first Cell. Package asm schedules its code for this timing by default. The machine preset
// ps3.toml has the same values, and gives the source of each.
var CellBE = Timing{
	FixedLatency:    2,
	ShiftLatency:    4,
	ByteLatency:     4,
	SPLatency:       6,
	MultiplyLatency: 7,
	DPLatency:       13,
	ShuffleLatency:  4,
	LoadLatency:     6,
	LinkLatency:     4,
	ChannelLatency:  6,

	DPStall:    6,
	BranchMiss: 18,
	HintDelay:  17,
	HintGap:    8,
}

// Latency returns the number of cycles from an instruction's issue to the first issue that can use its result.
// It is zero for a class that has no results.
func (t Timing) Latency(c Class) int {
	switch c {
	case Fixed:
		return t.FixedLatency
	case Shift:
		return t.ShiftLatency
	case Byte:
		return t.ByteLatency
	case Single:
		return t.SPLatency
	case Multiply:
		return t.MultiplyLatency
	case Double:
		return t.DPLatency
	case Shuffle:
		return t.ShuffleLatency
	case LoadStore:
		return t.LoadLatency
	case BranchUnit:
		return t.LinkLatency
	case ChannelUnit:
		return t.ChannelLatency
	}
	return 0
}

// Stall returns the number of cycles after an instruction's issue in which nothing issues.
func (t Timing) Stall(c Class) int {
	if c == Double {
		return t.DPStall
	}
	return 0
}

// IssuesAlone reports whether instructions of a class never share their cycle with another.
func (t Timing) IssuesAlone(c Class) bool { return t.SingleIssue || t.Stall(c) > 0 }
