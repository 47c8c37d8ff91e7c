package kit

import "github.com/cellbench/cellbench/cellmodel"

// Pass runs one stage of a computation. It starts spes SPEs. Those whose ID is less than workers call control, and
// the others stay idle. The PPE starts each worker by writing a word to its mailbox, and waits for a word in reply.
// Pass returns the timed region, padded with idle time to cover the PPE's whole time in the call.
//
// The workers must not poll each other's data in main memory: see [cellmodel.SPE.RunAhead].
func Pass(ppe *cellmodel.PPE, spes, workers int, control func(*cellmodel.SPE)) cellmodel.Region {
	const signal = 0 // the word that is sent each way; only its arrival matters
	start := ppe.Now()
	job := ppe.Start(spes, func(spe *cellmodel.SPE) {
		if spe.ID >= workers {
			return
		}
		spe.RunAhead()
		spe.ReadMailbox()
		control(spe)
		spe.WriteMailbox(signal)
	})
	for id := range workers {
		ppe.WriteMailbox(id, signal)
	}
	for id := range workers {
		ppe.ReadMailbox(id)
	}
	region := ppe.Join(job)
	return region.Lasting(ppe.Now() - start)
}
