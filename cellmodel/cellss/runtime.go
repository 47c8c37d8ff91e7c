// Package cellss is Cell Superscalar on the modelled chip: a sequential program
// calls tasks, and the runtime runs them on the SPEs as their data allow.
//
// The PPE is the chip's general-purpose core, and the SPEs are its vector cores. An
// SPE's processor, the SPU, sees only a small memory of its own, the local store. It
// copies blocks from and to main memory by DMA (direct memory access) while it
// computes, and exchanges words with the PPE through queues called mailboxes.
//
// A program takes four steps:
//
//  1. Declare each task with [NewTask]: an SPU routine, and the blocks of memory
//     that it reads and writes.
//  2. On the PPE, call [Start].
//  3. Call tasks with [Runtime.Call], in an order that would be right on one
//     processor. Call [Runtime.WaitOn] before touching their data.
//  4. Call [Runtime.Finish], which says where the time went.
//
// The calling thread is the master. It adds each call to a dependency graph of
// bounded size. If earlier tasks still need a block that the call overwrites, the
// master renames the block: it gives the new value memory of its own. A helper
// thread gathers ready tasks into short sequences, called bundles, and hands them to
// idle SPEs. An SPE fetches the next task's blocks while it runs the current task,
// and keeps blocks in its local store for later tasks.
//
// The runtime's own code is not simulated. Its costs are the machine's cellss
// parameters. A mistake in a program ends [cellmodel.Chip.Run] with an error.
package cellss

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// DefaultWindow is the most tasks in the graph, unless the options say otherwise.
// It is an estimate of the original runtime's default.
const DefaultWindow = 1000

// Options configure a runtime. The zero value uses every SPE and every feature.
type Options struct {
	SPEs int // 0 for all the machine's
	// Window is the most tasks in the graph, or 0 for DefaultWindow. When the graph is
	// full, the master waits until more than a tenth of the window is free.
	Window int

	NoRenaming        bool // an output waits for the block's earlier readers and writer
	NoBundling        bool // an SPE gets one task at a time
	NoLocality        bool // every task fetches all its inputs and stores all its outputs
	NoDoubleBuffering bool // DMA and computation take turns

	// Graph, if set, records the calls and their dependences.
	Graph *Graph
}

// A Runtime runs one program's tasks. Only the thread that started it may use it.
type Runtime struct {
	options Options
	ppe     *cellmodel.PPE
	tasks   []*Task        // those registered with Start
	job     *cellmodel.Job // the SPEs' programs
	master  stopwatch
	stats   Stats
	blocks  directory
	removed int // tasks that the master has taken out of the graph

	unblocked []*node // the helper's result from unblockedBy, kept to avoid allocation

	// The threads share the fields below. A thread calls Sync before it touches them, so that
	// accesses happen in the order of modelled time.
	workers   []*worker      // by SPE number
	ready     []*node        // oldest first
	idle      []*worker      // longest idle first
	reporting []*worker      // workers whose bundles have ended but are not yet retired
	finished  int            // tasks that the helper has retired
	stopping  bool           // Finish has seen every task finish
	work      cellmodel.Cond // there may be something for the helper to do
	progress  cellmodel.Cond // tasks have finished
}

// Start loads the tasks' code on the SPEs and starts the helper thread.
func Start(ppe *cellmodel.PPE, options Options, tasks ...*Task) *Runtime {
	chip := ppe.Chip()
	options.SPEs = cmp.Or(options.SPEs, chip.Machine.SPEs())
	options.Window = cmp.Or(options.Window, DefaultWindow)
	if options.Window < 0 {
		ppe.Fail(fmt.Errorf("the window is %d tasks; use at least 1", options.Window))
	}
	// PPE.Start checks the count too, but the workers are made before it is called.
	if err := chip.Machine.CheckSPEs(options.SPEs); err != nil {
		ppe.Fail(err)
	}
	if err := checkRoutines(tasks); err != nil {
		ppe.Fail(err)
	}
	room, err := roomForBlocks(&chip.Machine, tasks)
	if err != nil {
		ppe.Fail(err)
	}
	r := &Runtime{options: options, ppe: ppe, tasks: slices.Clone(tasks), blocks: newDirectory(chip)}
	chip.AddGuard(r.blocks.guard)
	r.master = startStopwatch(ppe, &r.stats.Master)
	r.stats.SPEs = make([]Phases, options.SPEs)
	for id := range options.SPEs {
		r.workers = append(r.workers, &worker{
			id:          id,
			description: chip.Alloc(descriptionBytes),
			store:       store{size: room},
		})
	}
	r.idle = slices.Clone(r.workers)
	r.job = ppe.Start(options.SPEs, r.serve)
	ppe.Go("PPE helper", r.help)
	return r
}

// Call adds a task to the graph, with the address of each parameter. It returns
// before the task has run.
//
// Addresses are multiples of 16. Until WaitOn or WaitAll has returned a block to
// the program, any other parameter that overlaps it must be exactly that block.
func (r *Runtime) Call(task *Task, blocks ...cellmodel.EA) { r.CallWith(task, nil, blocks...) }

// CallWith is like Call, for a routine that takes values after its addresses.
func (r *Runtime) CallWith(task *Task, values []int, blocks ...cellmodel.EA) {
	r.enter()
	if !slices.Contains(r.tasks, task) {
		r.ppe.Fail(errors.New("the task is not registered; pass it to Start"))
	}
	wantValues := len(task.Routine.Shapes) - len(task.Params)
	if len(blocks) != len(task.Params) || len(values) != wantValues {
		r.ppe.Fail(fmt.Errorf("task %s takes %d blocks and %d values, not %d and %d",
			task.Routine.Name, len(task.Params), wantValues, len(blocks), len(values)))
	}
	n := &node{task: task, values: slices.Clone(values), uses: make([]use, 0, len(blocks))}
	for i, at := range blocks {
		b, err := r.blocks.find(at, task.Params[i].bytes)
		if err != nil {
			r.ppe.Fail(fmt.Errorf("task %s, parameter %d: %w", task.Routine.Name, i+1, err))
		}
		n.params[i] = n.addParam(b, task.Params[i])
	}
	withHazards := r.options.NoRenaming
	if err := r.options.Graph.record(n, withHazards); err != nil {
		r.ppe.Fail(err)
	}
	r.stats.Tasks++
	r.add(n)
}

// enter is called whenever the program calls the runtime. It counts the time since the
// previous such call returned as user code.
func (r *Runtime) enter() {
	if r.stopping {
		r.ppe.Fail(errors.New("the runtime has finished; start another"))
	}
	r.master.lap(UserCode)
}

// added returns the number of tasks that have entered the graph.
func (r *Runtime) added() int { return r.blocks.linked }

// inGraph returns the number of tasks that the master has added and not yet removed.
func (r *Runtime) inGraph() int { return r.added() - r.removed }

// add puts a call in the graph, once there is room.
func (r *Runtime) add(n *node) {
	r.removeFinished()
	window := r.options.Window
	if r.inGraph() >= window {
		tenth := window / 10 // see Options.Window
		r.await("room in the graph", func() bool { return window-r.inGraph() > tenth })
	}
	r.master.charge(AddTask, r.ppe.Chip().Machine.CellSs.AddUs, 1)
	r.ppe.Sync()
	renamed := r.blocks.link(n, !r.options.NoRenaming)
	r.stats.Renamed += renamed
	r.stats.PeakTasks = max(r.stats.PeakTasks, r.inGraph())
	if n.waiting == 0 {
		r.makeReady(n)
		r.ppe.Notify(&r.work)
	}
}

// removeFinished takes the finished tasks out of the graph.
func (r *Runtime) removeFinished() {
	r.ppe.Sync()
	count := r.finished - r.removed
	r.removed += count
	r.master.charge(RemoveTasks, r.ppe.Chip().Machine.CellSs.RemoveUs, count)
}

// await removes tasks as they finish, until holds returns true. The parameter what describes the wait in a report of
// deadlock.
func (r *Runtime) await(what string, holds func() bool) {
	r.ppe.Sync()
	for !holds() {
		r.ppe.Await(&r.progress, what, func() bool { return r.finished > r.removed })
		r.master.lap(Wait)
		r.removeFinished()
		r.ppe.Sync()
	}
}

// WaitOn waits until the tasks are done with every block that overlaps a range of memory.
// The program may then read and write the range, and pass it to tasks in blocks of other sizes.
func (r *Runtime) WaitOn(at cellmodel.EA, bytes int) {
	r.enter()
	if bytes < 0 {
		r.ppe.Fail(fmt.Errorf("cannot wait on %d bytes; give the size of the range", bytes))
	}
	r.reclaim(r.blocks.within(at, bytes))
}

// WaitAll is WaitOn for all of memory: a barrier.
func (r *Runtime) WaitAll() {
	r.enter()
	r.reclaim(r.blocks.all())
	r.await("all tasks", func() bool { return r.finished == r.added() })
}

// reclaim waits for the tasks that use the blocks, and returns the blocks to the program.
// For each renamed block, it first adds a node to the graph, which makes an SPE copy the block to its home buffer.
func (r *Runtime) reclaim(blocks []*block) {
	for _, b := range blocks {
		if b.current != &b.home {
			copyHome := &node{uses: []use{{Param: InOut(b.bytes), block: b}}}
			r.add(copyHome)
		}
	}
	for _, b := range blocks {
		r.await("the tasks that use a block", func() bool { return b.home.users == 0 })
		r.blocks.forget(b)
	}
}

// Finish waits for all tasks and stops the runtime.
func (r *Runtime) Finish() Stats {
	r.WaitAll() // ends with a Sync, so the shared field below may be set
	r.stopping = true
	r.ppe.Notify(&r.work)
	r.stats.Region = r.ppe.Join(r.job)
	r.master.lap(Wait)
	return r.stats
}
