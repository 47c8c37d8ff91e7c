package fast

import (
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Chip is the sampling that one chip's threads share.
type Chip struct{ sampler *sampling.Sampler }

// New returns the sampling of a chip on which nothing runs yet.
func New() *Chip { return &Chip{sampling.New()} }

// Requests counts the bus requests that have been simulated.
func (c *Chip) Requests() int64 { return c.sampler.Requests() }

// SkippedTooSoon reports whether DMA was skipped in a run that later proved too sensitive for that.
func (c *Chip) SkippedTooSoon() bool { return c.sampler.SkippedTooSoon() }

// A Thread follows one thread of the hardware.
type Thread struct {
	*hardware.Thread
	sampler *sampling.Sampler
	spe     *hardware.SPE    // nil on the PPE
	stream  *sampling.Stream // nil on the PPE
	// tallies are the counts that a round of a loop adds to. The thread's own come first.
	tallies []*trace.Stats
	// interactions counts the times that it has dealt with another thread.
	interactions int64
}

// NewPPE starts to follow a PPE thread, which adds the SPEs' work to offloaded as it joins them.
func (c *Chip) NewPPE(ppe *hardware.Thread, offloaded []trace.Stats) *Thread {
	t := &Thread{Thread: ppe, sampler: c.sampler, tallies: []*trace.Stats{&ppe.Stats}}
	for i := range offloaded {
		t.tallies = append(t.tallies, &offloaded[i])
	}
	ppe.Observer = t
	return t
}

// dmaWait is the cycles that the thread has waited for DMA in its timed region.
func (t *Thread) dmaWait() int64 { return t.Stats.Cycles[trace.DMAWait] }

// isPaused reports whether the thread is an SPE's, and in a pause. The hardware may then put off its short commands,
// and its clock lacks their waits until unpause is called.
func (t *Thread) isPaused() bool { return t.spe != nil && t.spe.MayDefer }

// pauseIfAllowed starts a pause, if the sampler has no use for the SPE's segments just now.
func (t *Thread) pauseIfAllowed() { t.spe.MayDefer = t.stream.MayPause() }

// unpause ends any pause.
func (t *Thread) unpause() {
	if t.isPaused() {
		t.spe.MayDefer = false
		t.Resolve()
		t.stream.Unpause(t.Now, t.dmaWait())
	}
}

// Interact records a dealing with another thread, after which the sampler's measurements no longer hold.
func (t *Thread) Interact() {
	t.interactions++
	t.sampler.Disturb(t.Now)
}

// SetRunning tells the sampler whether an SPE is at work.
func (t *Thread) SetRunning(running bool) {
	if t.stream != nil {
		t.stream.SetRunning(t.Now, running)
	}
}
