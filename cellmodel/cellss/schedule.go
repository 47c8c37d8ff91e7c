package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

const (
	// MaxBundle is the most tasks that an SPE gets at once.
	MaxBundle = 8
	// lookahead is the most candidates that the scheduler compares when it looks for the
	// task whose inputs are already in a local store.
	lookahead = 16
)

// help is the helper thread: it feeds idle SPEs, and updates the graph as their
// bundles end.
func (r *Runtime) help(ppe *cellmodel.PPE) {
	watch := startStopwatch(ppe, &r.stats.Helper)
	costs := &ppe.Chip().Machine.CellSs
	canSubmit := func() bool { return len(r.idle) > 0 && len(r.ready) > 0 }
	hasWork := func() bool { return canSubmit() || len(r.reporting) > 0 || r.stopping }
	for {
		ppe.Await(&r.work, "tasks, or the program's call to Finish", hasWork)
		watch.lap(Wait)
		switch {
		case canSubmit():
			w := r.takeIdle()
			r.gather(w)
			watch.charge(Schedule, costs.ScheduleUs, len(w.bundle))
			watch.charge(PrepareBundle, costs.PrepareUs, len(w.bundle))
			ppe.WriteMailbox(w.id, uint32(len(w.bundle)))
			watch.lap(SubmitBundle)
		case len(r.reporting) > 0:
			w := r.reporting[0]
			r.reporting = slices.Delete(r.reporting, 0, 1)
			ppe.ReadMailbox(w.id) // the word only repeats the bundle's length, but reading it takes time
			watch.charge(ReleaseTasks, costs.ReleaseUs, len(w.bundle))
			ppe.Sync()
			r.retire(w)
			ppe.Notify(&r.progress)
		default: // r.stopping
			for _, w := range r.workers {
				ppe.WriteMailbox(w.id, emptyBundle)
			}
			watch.lap(SubmitBundle)
			return
		}
	}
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

// takeReady removes and returns a ready task. Among the oldest few, it chooses the task
// with the most bytes of input already in w's local store.
func (r *Runtime) takeReady(w *worker) *node {
	i := best(r.ready[:min(len(r.ready), lookahead)], w.store.inputBytes)
	n := r.ready[i]
	// Close the gap from the front, which moves fewer than lookahead tasks however long the list is.
	copy(r.ready[1:], r.ready[:i])
	r.ready[0] = nil
	r.ready = r.ready[1:]
	return n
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
	r.stats.Bundles++                            // the count is also this bundle's serial number
	share := max(len(r.ready)/len(r.workers), 1) // the chains that the bundle may still start
	var next *node                               // the next task of the current chain
	for len(w.bundle) < MaxBundle {
		if next == nil {
			if share == 0 {
				break
			}
			share--
			next = r.takeReady(w)
		}
		n := next
		n.scheduled = true
		w.plan(n, &r.options)
		var unblocked int
		next, unblocked = r.follow(n, w)
		// A task's successors become ready only when its whole bundle ends. So if the other
		// SPEs are short of work, end the bundle at a task that unblocks several successors.
		shortOfWork := len(r.ready) < len(r.workers)-1
		if r.options.NoBundling || (unblocked > 1 && shortOfWork) {
			break
		}
	}
}

// follow is called when n has joined w's bundle. It counts the successors of n that wait for
// nothing outside the bundle, and returns the one with the most input in the local store, or nil.
// It compares only the first lookahead of them.
func (r *Runtime) follow(n *node, w *worker) (next *node, unblocked int) {
	serial := r.stats.Bundles
	highest := -1 // so that a successor with no input in the store is still chosen
	for _, s := range n.successors {
		if s.bundle != serial {
			s.bundle = serial
			s.covered = 0
		}
		s.covered++
		if s.covered < s.waiting {
			continue
		}
		unblocked++
		if unblocked > lookahead {
			continue
		}
		held := w.store.inputBytes(s)
		if held > highest {
			next, highest = s, held
		}
	}
	return next, unblocked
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
