package sampling

// Effort is the host's work of simulating, in bus requests, each of which takes it
// about 20 ns. Nothing is skipped until a run has cost this much.
const (
	commandEffort = 4 // of a command, besides its requests
	// leastEffort is for a run whose SPEs do not get in each other's way, or hardly ever wait.
	leastEffort = 150_000
	// leastContendedEffort is for one whose SPEs do. They fall in and out of step, and
	// the least nudge can change a short run's time by 3%.
	leastContendedEffort = 2_000_000
	// leastChaoticEffort is for one in which they wait much, for long on end. Its time then depends on how their
	// transfers happen to fall, and the least nudge changes that for the rest of the run.
	leastChaoticEffort = 30_000_000
	// leastRhythmicEffort is for one whose SPEs compete with small commands. They can settle into several rhythms,
	// a few percent apart, and any skip may move them from one to another.
	leastRhythmicEffort = 100_000_000
	smallCommand        = 8 // a small one has fewer requests
)

// A history is what has been simulated of a run, and what its windows have shown of how the SPEs
// get in each other's way.
type history struct {
	// Magnified says that what is simulated now is to stand for rounds that are left out, and so is any error in it.
	Magnified bool

	commands, requests int64
	classified         int64 // the requests up to the end of the latest window

	// contended says that SPEs have been seen to get in each other's way.
	contended bool
	// chaotic says that they have also waited much, for long on end.
	chaotic bool
	// calm says that they have hardly waited over the whole run, nor much in the latest window. A wrong
	// estimate of their waits then makes little difference.
	calm bool

	// waitedFor counts the requests during which they have waited much, since the last disturbance.
	waitedFor int64
}

func (h *history) effort() int64 { return h.requests + commandEffort*h.commands }

// leastEffort is what the run must cost before anything is skipped.
func (h *history) leastEffort() int64 {
	switch {
	case !h.contended || h.calm:
		return leastEffort
	case h.requests < smallCommand*h.commands:
		return leastRhythmicEffort
	case h.chaotic:
		return leastChaoticEffort
	}
	return leastContendedEffort
}

// WorthSkipping reports whether the run has cost the host enough.
func (h *history) WorthSkipping() bool { return h.effort() >= h.leastEffort() }

// mayFastForward is WorthSkipping for the waits within a round.
func (h *history) mayFastForward() bool {
	isDelicate := h.Magnified && h.contended && !h.calm
	return h.WorthSkipping() && (!isDelicate || h.effort() >= leastChaoticEffort)
}

// Requests counts the bus requests that have been simulated.
func (h *history) Requests() int64 { return h.requests }

// classify takes in a window, which stands for all that was simulated since the one before.
func (h *history) classify(w summary) {
	const (
		littleWaiting = 0.01 // of an SPE's time
		someWaiting   = 0.05
		muchWaiting   = 0.15
		muchLoad      = 0.2       // of the memory's
		long          = 1_000_000 // requests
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
		h.waitedFor += requests
	}
	if h.waitedFor >= long {
		h.chaotic = true
	}
}

// nextLook returns the effort up to which no window is needed, because the run is far from being worth skipping.
func (h *history) nextLook() int64 {
	least := h.leastEffort()
	if least <= leastContendedEffort { // the windows have yet to show whether it is chaotic
		return 0
	}
	const lastWindows = leastContendedEffort // the effort that is left for them to earn the first fast-forward
	quarterMore := h.effort() + h.effort()/4
	return min(quarterMore, least-lastWindows)
}
