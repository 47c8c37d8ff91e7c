package cellss

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// descriptionBytes is the largest size of a bundle's description, which tells an SPE what to run.
// It has a quadword for each task and for each argument.
const descriptionBytes = MaxBundle * (1 + asm.MaxArgs) * isa.Quadword

// The helper announces a bundle by writing its number of tasks to the SPE's mailbox.
// The number emptyBundle ends the SPE's program.
const emptyBundle = 0

// The DMA tag groups, which let an SPE wait for its gets and its puts separately.
const (
	getTag cellmodel.Tag = iota
	putTag
)

// A worker is the helper thread's record of one SPE.
type worker struct {
	id    int
	store store
	// bundle is the work assigned to the SPE, whose program reads this field directly.
	bundle []step
	// description is where a real runtime would write the bundle in main memory. The SPE
	// fetches from this address only so that the model times the transfer.
	description cellmodel.EA
}

// An executor is the runtime's program on one SPE.
type executor struct {
	*cellmodel.SPE
	stopwatch
	description cellmodel.LS // the destination of each bundle's description
	blocks      cellmodel.LS // the address from which the slots' offsets count
	args        []int        // the running task's arguments; the slice is reused to avoid allocation
	inputs      []byte       // in exact mode, a copy of the In blocks from before the task ran
}

// serve is the program of an SPE. It runs bundles until its mailbox announces an empty bundle.
func (r *Runtime) serve(spe *cellmodel.SPE) {
	w := r.workers[spe.ID]
	x := &executor{SPE: spe, stopwatch: startStopwatch(spe, &r.stats.SPEs[spe.ID])}
	x.description = spe.Alloc(descriptionBytes)
	for _, t := range r.tasks {
		spe.LoadRoutine(t.Routine)
	}
	x.blocks = spe.Alloc(w.store.size)
	for spe.ReadMailbox() != emptyBundle {
		x.lap(Wait)
		x.getDescription(w)
		x.run(w.bundle)
		spe.WriteMailbox(uint32(len(w.bundle))) // this also does the Sync that r.reporting needs
		r.reporting = append(r.reporting, w)
		spe.Notify(&r.work)
		x.lap(NotifyFinished)
	}
	x.lap(Wait)
}

// getDescription fetches the description of a worker's bundle.
func (x *executor) getDescription(w *worker) {
	quadwords := 0
	for _, st := range w.bundle {
		quadwords += 1 + len(st.uses) + len(st.values)
	}
	x.Get(x.description, w.description, quadwords*isa.Quadword, getTag)
	x.Wait(getTag)
	x.lap(GetDescription)
}

// run executes a bundle. While a task runs, the previous task's puts and the next task's early gets are in flight.
func (x *executor) run(bundle []step) {
	const late, early = false, true
	costs := &x.Chip().Machine.CellSs
	for i := range bundle {
		st := &bundle[i]
		if st.drain {
			x.wait(putTag)
		}
		x.fetch(st, late)
		x.charge(StageIn, costs.StageInUs, 1)
		x.wait(getTag)
		if i+1 < len(bundle) {
			x.fetch(&bundle[i+1], early)
		}
		x.execute(st)
		x.wait(putTag) // so that puts to one buffer arrive in order
		for j, m := range st.moves {
			if m.put {
				x.PutAll(x.blocks+m.offset, st.uses[j].to.at, st.uses[j].bytes, putTag)
			}
		}
		x.charge(StageOut, costs.StageOutUs, 1)
	}
	x.wait(putTag)
}

// fetch starts a step's early gets if early is set, and its remaining gets otherwise.
func (x *executor) fetch(st *step, early bool) {
	for j, m := range st.moves {
		if m.get && m.early == early {
			x.GetAll(x.blocks+m.offset, st.uses[j].from.at, st.uses[j].bytes, getTag)
		}
	}
	x.lap(StageIn)
}

// wait waits for the DMA of a tag group, and counts the time as WaitDMA.
func (x *executor) wait(tag cellmodel.Tag) {
	x.Wait(tag)
	x.lap(WaitDMA)
}

// execute calls a step's routine, unless the step only copies a block home.
func (x *executor) execute(st *step) {
	t := st.task
	if t == nil {
		return
	}
	x.args = x.args[:0]
	for _, i := range st.params[:len(t.Params)] {
		x.args = append(x.args, x.blocks+st.moves[i].offset)
	}
	x.args = append(x.args, st.values...)
	checked := x.Chip().Mode == cellmodel.Exact
	if checked {
		x.markBlocks(st)
	}
	if t.Cycles != 0 {
		x.CallFor(t.Cycles, t.Routine, x.args...)
	} else {
		x.Call(t.Routine, x.args...)
	}
	if checked {
		x.checkBlocks(st)
	}
	x.lap(Execute)
}
