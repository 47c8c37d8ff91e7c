package sampling

// Effort is counted in bus requests, each of which takes the host about 20 ns.
// commandEffort is that of a command, besides its requests.
const commandEffort = 4

// Nothing is skipped until a run's effort reaches one of these thresholds.
const (
	// leastEffort is for a run whose SPEs do not compete, or hardly ever wait.
	leastEffort = 150_000
	// leastContendedEffort is for one whose SPEs compete. They fall in and out of step, and
	// a very small change of timing can change a short run's time by 3%.
	leastContendedEffort = 2_000_000
	// leastChaoticEffort is for one in which they also wait much, over a long stretch. Its time then depends on the
	// order in which their transfers meet, and a very small change alters that order for the rest of the run.
	leastChaoticEffort = 30_000_000
	// leastSmallCommandEffort is for one whose SPEs compete with small commands. They can settle into any of several
	// steady states, a few percent apart in speed, and a skip may move them from one to another.
	leastSmallCommandEffort = 100_000_000
)

// A run's commands are small if they average fewer bus requests than smallCommand.
const smallCommand = 8

// A history is what has been simulated of a run, and what its windows have shown of how the SPEs compete.
type history struct {
	// Magnified says that the PPE is timing rounds in order to leave out others. Any error in them will be multiplied.
	Magnified bool

	commands, requests int64 // that have been simulated
	classified         int64 // the requests up to the end of the latest window

	// contended says that SPEs have been seen to compete.
	contended bool
	// chaotic says that they have also waited much, over a long stretch.
	chaotic bool
	// calm says that they have hardly waited over the whole run, nor much in the latest window. A wrong
	// estimate of their waits then makes little difference.
	calm bool

	// congestedRequests counts the requests of this epoch during which they have waited much.
	congestedRequests int64
}

func (h *history) effort() int64 { return h.requests + commandEffort*h.commands }

// threshold is the effort that the run must reach before anything is skipped.
func (h *history) threshold() int64 {
	switch {
	case !h.contended || h.calm:
		return leastEffort
	case h.requests < smallCommand*h.commands:
		return leastSmallCommandEffort
	case h.chaotic:
		return leastChaoticEffort
	}
	return leastContendedEffort
}

// WorthSkipping reports whether the run has cost the host enough.
func (h *history) WorthSkipping() bool { return h.effort() >= h.threshold() }

// mayFastForward reports whether the run has cost enough for waits to be estimated. It must have cost more if
// the SPEs compete and an error would be magnified.
func (h *history) mayFastForward() bool {
	isSensitive := h.Magnified && h.contended && !h.calm
	return h.WorthSkipping() && (!isSensitive || h.effort() >= leastChaoticEffort)
}

// Requests counts the bus requests that have been simulated.
func (h *history) Requests() int64 { return h.requests }

// classify updates what is known of how the SPEs compete. The window is taken as typical of all that was simulated
// since the one before.
func (h *history) classify(w summary) {
	const (
		littleWaiting = 0.01 // of an SPE's time
		someWaiting   = 0.05
		muchWaiting   = 0.15
		muchLoad      = 0.2       // of the memory's time
		longStretch   = 1_000_000 // requests
	)
	requests := h.requests - h.classified
	h.classified = h.requests
	if w.all.count < 2 { // one SPE has nothing to compete with
		return
	}
	h.calm = w.waitingSoFar < littleWaiting && w.waiting < someWaiting
	if w.waiting > someWaiting || w.load > muchLoad {
		h.contended = true
	}
	if w.waiting > muchWaiting {
		h.congestedRequests += requests
	}
	if h.congestedRequests >= longStretch {
		h.chaotic = true
	}
}

// pauseEnd returns the effort up to which the sampler may pause, or 0 for no pause.
func (h *history) pauseEnd() int64 {
	threshold := h.threshold()
	if threshold <= leastContendedEffort { // the windows have yet to show whether the run is chaotic
		return 0
	}
	// The last pause ends this far below the threshold, so that windows can build up an allowance.
	const margin = leastContendedEffort
	quarterMore := h.effort() + h.effort()/4
	return min(quarterMore, threshold-margin)
}
