// Package trace says where the time of a simulation went: by cause, and along
// a timeline. See docs/glossary.md for the Cell's terms, such as SPE, PPE and mailbox.
package trace

// A Cause is what an SPU, one of the Cell's vector processors, did with a cycle. Every cycle has exactly one cause.
type Cause uint8

const (
	DualIssue   Cause = iota // two instructions issued
	SingleIssue              // one instruction issued; control code, and costs charged by Work, count as this too
	Dependency               // an operand was not ready
	DPStall                  // a double-precision instruction blocked issue on both pipes
	Branch                   // a branch target had not been fetched
	DMAWait                  // waiting for DMA commands to finish, or for room in the DMA queue
	ChannelWait              // blocked on a mailbox, a signal, an event or a Cond, or in a call of the C library
	Idle                     // no program was running
	NumCauses
)

var causeNames = [NumCauses]string{
	"dual issue", "single issue", "dependency", "DP stall", "branch", "DMA wait", "channel wait", "idle",
}

func (c Cause) String() string { return causeNames[c] }

// A Breakdown counts cycles by cause.
type Breakdown [NumCauses]int64

// Total returns the number of cycles of all causes.
func (b Breakdown) Total() (cycles int64) {
	for _, n := range b {
		cycles += n
	}
	return cycles
}

// Share returns the fraction of the cycles that had any of the given causes, or 0 if there are no cycles.
func (b Breakdown) Share(causes ...Cause) float64 {
	var n int64
	for _, c := range causes {
		n += b[c]
	}
	return float64(n) / float64(max(b.Total(), 1))
}

// Add adds the cycles of other to b.
func (b *Breakdown) Add(other *Breakdown) {
	for c, n := range other {
		b[c] += n
	}
}
