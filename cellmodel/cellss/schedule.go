package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

const (
	// MaxBundle is the most tasks that an SPE gets at once. It is an estimate of the original runtime's default.
	MaxBundle = 8
	// lookahead is the most candidates that the scheduler compares when it looks for the
	// task whose inputs are already in a local store. The number is a choice: more would find
	// more reuse, but would take longer and stray further from the program's order.
	lookahead = 16
)

// help is the helper thread: it feeds idle SPEs, and updates the graph as their
// bundles end.
func (r *Runtime) help(ppe *cellmodel.PPE) {
	watch := startStopwatch(ppe, &r.stats.Helper)
	canSubmit := func() bool { return len(r.idle) > 0 && len(r.ready) > 0 }
	hasWork := func() bool { return canSubmit() || len(r.reporting) > 0 || r.stopping }
	for {
		ppe.Await(&r.work, "tasks, or the program's call to Finish", hasWork)
		watch.lap(Wait)
		switch {
		case canSubmit():
			r.submit(ppe, &watch)
		case len(r.reporting) > 0:
			r.collect(ppe, &watch)
		default: // r.stopping
			for _, w := range r.workers {
				ppe.WriteMailbox(w.id, emptyBundle)
			}
			watch.lap(SubmitBundle)
			return
		}
	}
}

// submit gathers a bundle of ready tasks and hands it to an idle SPE.
func (r *Runtime) submit(ppe *cellmodel.PPE, watch *stopwatch) {
	costs := &ppe.Chip().Machine.CellSs
	w := r.takeIdle()
	r.gather(w)
	watch.charge(Schedule, costs.ScheduleUs, len(w.bundle))
	watch.charge(PrepareBundle, costs.PrepareUs, len(w.bundle))
	ppe.WriteMailbox(w.id, uint32(len(w.bundle)))
	watch.lap(SubmitBundle)
}

// collect takes the oldest report of a bundle's end, retires that bundle and tells the master.
func (r *Runtime) collect(ppe *cellmodel.PPE, watch *stopwatch) {
	costs := &ppe.Chip().Machine.CellSs
	w := r.reporting[0]
	r.reporting = slices.Delete(r.reporting, 0, 1)
	ppe.ReadMailbox(w.id) // the word only repeats the bundle's length, but reading it takes time
	watch.charge(ReleaseTasks, costs.ReleaseUs, len(w.bundle))
	ppe.Sync() // the master thread shares the graph, so let it catch up first
	r.retire(w)
	ppe.Notify(&r.progress)
}

// makeReady inserts a task in the ready list, which is kept in the program's order.
func (r *Runtime) makeReady(n *node) {
	i, _ := slices.BinarySearchFunc(r.ready, n.id, func(other *node, id int) int { return other.id - id })
	r.ready = slices.Insert(r.ready, i, n)
}

// takeIdle removes and returns the idle worker whose local store holds the most bytes of
// the oldest ready task's inputs.
func (r *Runtime) takeIdle() *worker {
	i := best(r.idle, func(w *worker) int { return w.store.inputBytes(r.ready[0]) })
	w := r.idle[i]
	r.idle = slices.Delete(r.idle, i, i+1)
	return w
}

// takeReady removes and returns the ready task that w prefers.
func (r *Runtime) takeReady(w *worker) *node {
	i := w.prefer(r.ready)
	n := r.ready[i]
	// Close the gap from the front, which moves fewer than lookahead tasks however long the list is.
	copy(r.ready[1:], r.ready[:i])
	r.ready[0] = nil
	r.ready = r.ready[1:]
	return n
}

// prefer returns the index of the task, among the first lookahead of tasks, with the most bytes
// of input already in w's local store. The list must not be empty.
func (w *worker) prefer(tasks []*node) int {
	candidates := tasks[:min(len(tasks), lookahead)]
	return best(candidates, w.store.inputBytes)
}

// best returns the index of the first element with the highest score. Scores must not be negative.
func best[T any](list []T, score func(T) int) (index int) {
	highest := 0
	for i, x := range list {
		s := score(x)
		if s > highest {
			index, highest = i, s
		}
	}
	return index
}

// gather fills a worker's bundle. It takes a ready task and follows the chain of tasks that
// depend on it. When a chain ends it starts another, until the bundle is full or the worker
// has taken its fair share of the ready tasks.
func (r *Runtime) gather(w *worker) {
	r.stats.Bundles++
	serial := r.stats.Bundles // from 1, so that no new node's bundledIn matches it
	chainsLeft := max(len(r.ready)/len(r.workers), 1)
	var unblocked []*node // the tasks that can continue the current chain
	for len(w.bundle) < MaxBundle {
		var n *node
		switch {
		case len(unblocked) > 0:
			n = unblocked[w.prefer(unblocked)]
		case chainsLeft > 0:
			chainsLeft--
			n = r.takeReady(w)
		default:
			return
		}
		n.scheduled = true
		w.plan(n, &r.options)
		unblocked = r.unblockedBy(n, serial)
		// A task's successors become ready only when its whole bundle ends. So if the other
		// SPEs are short of work, end the bundle at a task that unblocks several successors.
		otherSPEs := len(r.workers) - 1
		starvesOthers := len(unblocked) > 1 && len(r.ready) < otherSPEs
		if r.options.NoBundling || starvesOthers {
			return
		}
	}
}

// unblockedBy tells the successors of n that n has joined the bundle with the given serial number. It returns
// those of them that now wait for nothing outside the bundle, in a slice that the next call reuses.
func (r *Runtime) unblockedBy(n *node, serial int) []*node {
	r.unblocked = r.unblocked[:0]
	for _, s := range n.successors {
		if s.bundledIn != serial {
			s.bundledIn = serial
			s.bundled = 0
		}
		s.bundled++
		if s.bundled == s.waiting {
			r.unblocked = append(r.unblocked, s)
		}
	}
	return r.unblocked
}

// retire marks the tasks of a worker's bundle finished, readies the tasks that waited only
// for them, and makes the worker idle.
func (r *Runtime) retire(w *worker) {
	for i := range w.bundle {
		n := w.bundle[i].node
		for _, s := range n.successors {
			s.waiting--
			if s.waiting == 0 && !s.scheduled {
				r.makeReady(s)
			}
		}
		r.blocks.release(n)
	}
	r.finished += len(w.bundle)
	w.bundle = w.bundle[:0]
	r.idle = append(r.idle, w)
}
