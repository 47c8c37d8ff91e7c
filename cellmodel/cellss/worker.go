package cellss

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A bundle's description has a quadword for each task and for each argument.
const descriptionBytes = MaxBundle * (1 + asm.MaxArgs) * isa.Quadword

const (
	getTag cellmodel.Tag = iota
	putTag
)

// A worker is an SPE as the helper thread knows it.
type worker struct {
	id    int
	store store
	// The SPE reads its bundle from here. It also fetches that many bytes from
	// the description's address, so that the model times the transfer.
	bundle      []step
	description cellmodel.EA
}

// An executor is the runtime's program on one SPE.
type executor struct {
	*cellmodel.SPE
	stopwatch
	description cellmodel.LS // of the current bundle
	blocks      cellmodel.LS // where the slots' offsets count from
	args        []int        // of the running task, kept to spare allocations
	inputs      []byte       // the running task's In blocks as they were, in exact mode
}

// serve runs bundles until the mailbox announces an empty one.
func (r *Runtime) serve(spe *cellmodel.SPE, w *worker) {
	x := &executor{SPE: spe, stopwatch: startStopwatch(spe, &r.stats.SPEs[spe.ID])}
	x.description = spe.Alloc(descriptionBytes)
	for _, t := range r.tasks {
		spe.LoadRoutine(t.Routine)
	}
	x.blocks = spe.Alloc(w.store.size)
	for spe.ReadMailbox() != 0 {
		x.lap(Wait)
		x.getDescription(w)
		x.run(w.bundle)
		spe.WriteMailbox(uint32(len(w.bundle)))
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

// run executes a bundle. While one task runs, the last one's puts and the next one's early gets are in flight.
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

// fetch starts a step's early gets, or the others.
func (x *executor) fetch(st *step, early bool) {
	for j, m := range st.moves {
		if m.get && m.early == early {
			x.GetAll(x.blocks+m.offset, st.uses[j].from.at, st.uses[j].bytes, getTag)
		}
	}
	x.lap(StageIn)
}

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
	for _, use := range st.params[:len(t.Params)] {
		x.args = append(x.args, x.blocks+st.moves[use].offset)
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
