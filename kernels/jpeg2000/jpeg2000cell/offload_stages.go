package jpeg2000cell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// A Stage is one step of the codec. A result has the seconds of each stage as a metric.
type Stage string

// Stages lists the stages in the order of encoding. Their times do not overlap, and add up to the whole run's.
var Stages = []Stage{Colour, Transform, Quantisation, BlockCoder, RateControl, Packets}

// The stages. The PPE does the last two, and the SPEs the others.
const (
	Colour       Stage = "colour"
	Transform    Stage = "transform"
	Quantisation Stage = "quantisation"
	BlockCoder   Stage = "block-coder"
	RateControl  Stage = "rate-control"
	Packets      Stage = "packets"
)

// Metric returns the name of the metric that has the stage's seconds.
func (s Stage) Metric() string { return string(s) + "-seconds" }

// add adds the timed region of a stage, which has just run, to the totals.
func (o *offload) add(stage Stage, r cellmodel.Region) {
	o.region = o.region.Then(r)
	o.cycles[stage] += r.Cycles()
}

// charge has the PPE spend an estimated time on a stage, while the SPEs are idle.
func (o *offload) charge(ppe *cellmodel.PPE, stage Stage, nanoseconds float64) {
	cycles := o.Machine.Cycles(nanoseconds)
	ppe.Work(string(stage), cycles)
	idle := cellmodel.Region{SPEs: make([]cellmodel.Stats, o.SPEs())}
	o.add(stage, idle.Lasting(cycles))
}

// runTransform runs the wavelet transform, or its inverse.
func (o *offload) runTransform(ppe *cellmodel.PPE) {
	region := o.transform.Run(ppe)
	o.add(Transform, region)
}

// chargePackets charges the PPE for writing or reading the packets, given the bytes of code in them.
func (o *offload) chargePackets(ppe *cellmodel.PPE, bytes int) {
	headers := float64(len(o.stream.Blocks)) * o.Float("block_ns")
	copying := float64(bytes) * o.Float("byte_ns")
	o.charge(ppe, Packets, headers+copying)
}

// outcome returns the whole timed region, and the seconds of each stage.
func (o *offload) outcome() kernels.Outcome {
	outcome := kernels.Outcome{Region: o.region}
	for _, stage := range Stages {
		seconds := o.Machine.Seconds(o.cycles[stage])
		outcome.Metrics = append(outcome.Metrics, kernels.Metric{Name: stage.Metric(), Value: seconds})
	}
	return outcome
}
