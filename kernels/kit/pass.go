package kit

import "github.com/cellbench/cellbench/cellmodel"

// Pass runs control code on the first few workers of some SPEs, while the rest are idle. The PPE mails each worker a
// word to start it, and waits for one back. The region lasts from the first of those words to the last.
//
// The workers must not poll each other's data in main memory: see [cellmodel.SPE.RunAhead].
func Pass(ppe *cellmodel.PPE, spes, workers int, control func(*cellmodel.SPE)) cellmodel.Region {
	start := ppe.Now()
	job := ppe.Start(spes, func(spe *cellmodel.SPE) {
		if spe.ID >= workers {
			return
		}
		spe.RunAhead()
		spe.ReadMailbox()
		control(spe)
		spe.WriteMailbox(0)
	})
	for spe := range workers {
		ppe.WriteMailbox(spe, 0)
	}
	for spe := range workers {
		ppe.ReadMailbox(spe)
	}
	region := ppe.Join(job)
	return region.Lasting(ppe.Now() - start)
}
