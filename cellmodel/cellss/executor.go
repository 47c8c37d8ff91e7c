package cellss

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// descriptionBytes is the largest size of a bundle's description, which tells an SPE what to run.
// It has a quadword, 16 bytes, for each task and for each argument.
const descriptionBytes = MaxBundle * (1 + asm.MaxArgs) * isa.Quadword

// The helper thread announces a bundle by writing its number of tasks to the SPE's mailbox.
// The number emptyBundle ends the SPE's program.
const emptyBundle = 0

// The DMA tag groups, which let an SPE wait for its gets and its puts separately.
const (
	getTag cellmodel.Tag = iota
	putTag
)

// An executor is the runtime's program on one SPE.
type executor struct {
	*cellmodel.SPE
	stopwatch                // divides the SPE's time among the phases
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
	for {
		announced := spe.ReadMailbox()
		x.lap(Wait)
		if announced == emptyBundle {
			return
		}
		x.getDescription(w)
		x.run(w.bundle)
		spe.WriteMailbox(uint32(len(w.bundle))) // includes the Sync that must precede a change to r.reporting
		r.reporting = append(r.reporting, w)
		spe.Notify(&r.work)
		x.lap(NotifyFinished)
	}
}

// getDescription fetches the description of a worker's bundle.
func (x *executor) getDescription(w *worker) {
	quadwords := 0
	for _, st := range w.bundle {
		arguments := len(st.uses) + len(st.values)
		quadwords += 1 + arguments // see descriptionBytes
	}
	x.Get(x.description, w.description, quadwords*isa.Quadword, getTag)
	x.Wait(getTag)
	x.lap(GetDescription)
}

// run executes a bundle. While a task runs, the previous task's puts and the next task's early gets are in flight.
func (x *executor) run(bundle []step) {
	const oneTask = 1
	costs := &x.Chip().Machine.CellSs
	for i := range bundle {
		st := &bundle[i]
		if st.drain {
			x.waitDMA(putTag)
		}
		x.startGets(st, lateGet)
		x.charge(StageIn, costs.StageInUs, oneTask)
		x.waitDMA(getTag)
		if i+1 < len(bundle) {
			x.startGets(&bundle[i+1], earlyGet)
		}
		x.execute(st)
		x.waitDMA(putTag) // so that puts to one buffer arrive in order
		x.startPuts(st)
		x.charge(StageOut, costs.StageOutUs, oneTask)
	}
	x.waitDMA(putTag)
}

// address returns where a step's ith block lies in the local store.
func (x *executor) address(st *step, i int) cellmodel.LS { return x.blocks + st.moves[i].offset }

// startGets starts a step's gets of one kind, and counts the time as StageIn.
func (x *executor) startGets(st *step, kind getKind) {
	for i, m := range st.moves {
		if m.get == kind {
			u := &st.uses[i]
			x.GetAll(x.address(st, i), u.from.at, u.bytes, getTag)
		}
	}
	x.lap(StageIn)
}

// startPuts starts a step's puts.
func (x *executor) startPuts(st *step) {
	for i, m := range st.moves {
		if m.put {
			u := &st.uses[i]
			x.PutAll(x.address(st, i), u.to.at, u.bytes, putTag)
		}
	}
}

// waitDMA waits for the DMA of a tag group, and counts the time as WaitDMA.
func (x *executor) waitDMA(tag cellmodel.Tag) {
	x.Wait(tag)
	x.lap(WaitDMA)
}

// execute calls a step's routine, unless the step has none and only copies a block.
func (x *executor) execute(st *step) {
	if st.copiesHome() {
		return
	}
	t := st.task
	x.args = x.args[:0]
	for param := range t.Params {
		block := int(st.params[param])
		x.args = append(x.args, x.address(st, block))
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
