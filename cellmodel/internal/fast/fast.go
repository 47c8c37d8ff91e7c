package fast

import (
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Chip holds the state of fast mode that one chip's threads share.
type Chip struct{ sampler *sampling.Sampler }

// New returns the state for a chip on which nothing runs yet.
func New() *Chip { return &Chip{sampler: sampling.New()} }

// Requests returns the number of bus requests that have been simulated.
func (c *Chip) Requests() int64 { return c.sampler.Requests() }

// SkippedTooSoon reports whether a run that has ended skipped DMA early on, although a later phase needed all of it to
// be simulated.
func (c *Chip) SkippedTooSoon() bool { return c.sampler.SkippedTooSoon() }

// A Thread holds the state of fast mode for one thread, which runs on the PPE or on an SPE.
type Thread struct {
	*hardware.Thread
	sampler *sampling.Sampler
	spe     *hardware.SPE    // nil on the PPE
	stream  *sampling.Stream // nil on the PPE
	// tallies are the counts that a round of a loop adds to. The thread's own come first. On the PPE, the totals of
	// each SPE follow.
	tallies []*trace.Stats
	// interactions counts the times that the thread has communicated with another.
	interactions int64
}

// ownTally is the index in Thread.tallies of the thread's own counts.
const ownTally = 0

// NewPPE returns the state for a PPE thread, and makes it the thread's Observer. The slice offloaded has a total for
// each SPE. The caller must add an SPE's counts to its total whenever the thread joins that SPE.
func (c *Chip) NewPPE(ppe *hardware.Thread, offloaded []trace.Stats) *Thread {
	t := &Thread{Thread: ppe, sampler: c.sampler, tallies: []*trace.Stats{&ppe.Stats}}
	for i := range offloaded {
		t.tallies = append(t.tallies, &offloaded[i])
	}
	ppe.Observer = t
	return t
}

func (t *Thread) onSPE() bool { return t.spe != nil }

// dmaWait returns the cycles that the thread has waited for DMA in its timed region.
func (t *Thread) dmaWait() int64 { return t.Stats.Cycles[trace.DMAWait] }

// isPaused reports whether the thread runs on an SPE whose sampling is paused, so that all its DMA is simulated. The
// hardware may then defer short commands, and the thread's clock may lack their waits until unpause is called.
func (t *Thread) isPaused() bool { return t.onSPE() && t.spe.MayDefer }

// unpause ends any pause.
func (t *Thread) unpause() {
	if t.isPaused() {
		t.spe.MayDefer = false
		t.Resolve()
		t.stream.Unpause(t.Now, t.dmaWait())
	}
}

// Interact records communication with another thread, after which the sampler's measurements no longer hold.
func (t *Thread) Interact() {
	t.interactions++
	t.sampler.Disturb(t.Now)
}

// SetRunning tells the sampler whether an SPE is at work. It does nothing on the PPE.
func (t *Thread) SetRunning(running bool) {
	if t.onSPE() {
		t.stream.SetRunning(t.Now, running)
	}
}
