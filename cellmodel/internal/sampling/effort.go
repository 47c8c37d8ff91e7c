package sampling

// effortOf returns the effort of simulating some commands and their bus requests. Its unit is the effort of one
// request, which takes the host a few tens of nanoseconds.
func effortOf(commands, requests int64) int64 {
	const commandEffort = 4 // of a command itself, besides its requests
	return requests + commandEffort*commands
}

// No DMA is skipped until a run's effort reaches one of these thresholds. Each is a choice that trades the host's time
// for accuracy: docs/model.md gives the times, and how the accuracy is tested.
const (
	// leastEffort is for a run whose SPEs do not compete for the memory, or hardly ever wait.
	leastEffort = 150_000
	// leastContendedEffort is for a run whose SPEs compete. They fall in and out of step, and
	// a very small change of timing can change a short run's time by 3%.
	leastContendedEffort = 2_000_000
	// leastChaoticEffort is for a run whose SPEs compete and wait much, over a long stretch. Its time then depends on
	// the order in which their transfers get the bus, and a very small change alters that order for the rest of
	// the run.
	leastChaoticEffort = 30_000_000
	// leastSmallCommandEffort is for a run whose SPEs compete with small commands. They can settle into any of several
	// steady states, a few percent apart in speed, and a skip may move them from one state to another.
	leastSmallCommandEffort = 100_000_000
	// leastMagnifiedEffort is for a run whose SPEs compete while [history.Magnified] is set. It gets the same caution
	// as a chaotic run.
	leastMagnifiedEffort = leastChaoticEffort
)

// A run's commands are small if they average fewer bus requests than smallCommand, which is 1 KiB of whole lines.
const smallCommand = 8

// A history counts the DMA of a run so far, and keeps what its windows have shown of how the SPEs compete.
type history struct {
	// Magnified says that the PPE is timing rounds of a loop in order to leave out later rounds. Any error in the timed
	// rounds will be multiplied.
	Magnified bool

	commands, requests int64 // count what has been simulated
	classified         int64 // the value of requests at the end of the latest window
	// skippedEffort is the effort that the skipped commands would have taken to simulate.
	skippedEffort int64
	// highestSinceSkip is the highest threshold since a command was first skipped, or 0 if none has been.
	highestSinceSkip int64

	// contended says that some window has seen SPEs compete for the memory.
	contended bool
	// chaotic says that competing SPEs have spent much of their time waiting, over a long stretch.
	chaotic bool
	// calm says that the SPEs have hardly waited over the whole run, nor much in the latest window. A wrong
	// estimate of their waits then makes little difference.
	calm bool

	// congestedRequests counts the requests of this epoch during which the SPEs spent much of their time waiting.
	congestedRequests int64
}

func (h *history) effort() int64 { return effortOf(h.commands, h.requests) }

// contentionMatters reports whether the SPEs compete for the memory, and wait enough for that to affect the run's time.
func (h *history) contentionMatters() bool { return h.contended && !h.calm }

// CountSkipped records that some commands, with their bus requests, were not simulated.
func (h *history) CountSkipped(commands, requests int64) {
	h.skippedEffort += effortOf(commands, requests)
}

// SkippedTooSoon reports whether a run that has ended should have skipped nothing. That happens if an early phase
// allows skipping, and a later phase raises the threshold above the effort of the whole run. The early skip has then
// changed the state from which the later, more sensitive phase started.
func (h *history) SkippedTooSoon() bool { return h.effort()+h.skippedEffort < h.highestSinceSkip }

// threshold is the effort that the run must reach before any DMA is skipped.
func (h *history) threshold() int64 {
	switch {
	case !h.contentionMatters():
		return leastEffort
	case h.requests < smallCommand*h.commands:
		return leastSmallCommandEffort
	case h.chaotic:
		return leastChaoticEffort
	}
	return leastContendedEffort
}

// WorthSkipping reports whether the run's effort has reached its threshold.
func (h *history) WorthSkipping() bool { return h.effort() >= h.threshold() }

// mayFastForward reports whether the run has cost enough for waits to be estimated. It must have cost more if
// the SPEs compete and an error would be magnified.
func (h *history) mayFastForward() bool {
	needed := h.threshold()
	if h.Magnified && h.contentionMatters() {
		needed = max(needed, leastMagnifiedEffort)
	}
	return h.effort() >= needed
}

// Requests counts the bus requests that have been simulated.
func (h *history) Requests() int64 { return h.requests }

// classify updates what is known of how the SPEs compete. The window w is taken as typical of all that was
// simulated since the previous window.
func (h *history) classify(w summary) {
	const (
		// These two are shares of an SPE's time. A skip puts competing SPEs out of step, which can shorten their
		// waits by a fifth. So from muchWaiting upwards, it can change the run's time by 1%.
		littleWaiting = 0.01
		muchWaiting   = 0.05

		// These two are choices. Lower values would raise the threshold of more runs, at a cost in the host's time.
		muchLoad    = 0.2       // SPEs that keep the memory busy for this share of the time compete, even if none waits
		longStretch = 1_000_000 // the congested requests of one epoch that make a run chaotic
	)
	newRequests := h.requests - h.classified
	h.classified = h.requests
	if w.all.count < 2 { // one SPE has nothing to compete with
		return
	}
	h.calm = w.waitingSoFar < littleWaiting && w.waiting < muchWaiting
	isCongested := w.waiting > muchWaiting
	if isCongested || w.load > muchLoad {
		h.contended = true
	}
	if isCongested {
		h.congestedRequests += newRequests
	}
	if h.congestedRequests >= longStretch {
		h.chaotic = true
	}
	if h.skippedEffort > 0 {
		h.highestSinceSkip = max(h.highestSinceSkip, h.threshold())
	}
}

// pauseEnd returns the effort up to which the sampler may pause. There is no pause if the run is already past it.
func (h *history) pauseEnd() int64 {
	// The last pause ends this far below the threshold, so that windows can build up an allowance. A run with either
	// of the two lower thresholds therefore never pauses.
	const margin = leastContendedEffort
	// A pause adds at most a quarter to the effort, so that windows still notice if the threshold should fall.
	quarterMore := h.effort() + h.effort()/4
	return min(quarterMore, h.threshold()-margin)
}
