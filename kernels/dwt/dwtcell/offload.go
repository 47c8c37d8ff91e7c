package dwtcell

import (
	"image"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// An offload is a transform, and the arrays that it reads and writes.
type offload[T dwt.Sample] struct {
	*problem[T]
	transform *transform
	from, to  imageArray
}

// Plan lays out the transform in the chip's main memory.
func (p *problem[T]) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	t, err := p.newTransform()
	if err != nil {
		return nil, err
	}
	samples, bands := t.plan(chip, p.rect, p.levels)
	o := &offload[T]{problem: p, transform: t, from: samples, to: bands}
	if p.inverse {
		o.from, o.to = bands, samples
	}
	return o, nil
}

// plan allocates the levels of an image that covers r, and decides how the SPEs share each level. If a fused transform
// uses more than one chip's memory, plan also places the levels' rows in those memories. It returns the arrays of the
// image's samples and of its coefficients.
func (t *transform) plan(chip *cellmodel.Chip, r image.Rectangle, levels int) (samples, bands imageArray) {
	t.levels, samples, bands = layOut(chip, r, t.planes, levels)
	t.memoriesUsed = t.memories(chip, 1)       // one SPE runs even if there are no levels
	for i := range slices.Backward(t.levels) { // the finest level goes last, so it decides any shared page
		l := &t.levels[i]
		l.sharing = t.share(chip, l)
		t.memoriesUsed = max(t.memoriesUsed, t.memories(chip, l.workers))
		if t.fused && t.memoriesUsed > 1 {
			t.place(chip, l)
		}
	}
	return samples, bands
}

// Put copies the input to main memory, converting it if the variant uses fixed point.
func (o *offload[T]) Put(chip *cellmodel.Chip) {
	one := o.fixedOne()
	for i := range o.planes {
		rows := o.from.rect(i, o.rect.Size())
		samples := o.plane(o.in, i).Pix
		if o.arithmetic != fixed {
			kit.CopyIn(chip, rows, samples)
			continue
		}
		words := make([]int32, len(samples))
		for j, v := range samples {
			words[j] = int32(math.RoundToEven(float64(v) * one))
		}
		kit.CopyIn(chip, rows, words)
	}
}

func (o *offload[T]) Run(ppe *cellmodel.PPE) kernels.Outcome {
	took := o.transform.run(ppe)
	return kernels.Outcome{Region: took.all, Metrics: o.transform.metrics(&o.Machine, took)}
}

// Get copies the output from main memory, converting it back if the variant uses fixed point.
func (o *offload[T]) Get(chip *cellmodel.Chip) {
	one := o.fixedOne()
	for i := range o.planes {
		rows := o.to.rect(i, o.rect.Size())
		samples := o.plane(o.out, i).Pix
		if o.arithmetic != fixed {
			kit.CopyOut(chip, rows, samples)
			continue
		}
		words := make([]int32, len(samples))
		kit.CopyOut(chip, rows, words)
		for j, v := range words {
			samples[j] = T(float64(v) / one)
		}
	}
}

// headroom is the number of bits by which the sums inside a 9/7 transform may outgrow its input. It is a chosen
// margin against overflow: in fixed point, each bit of it costs a bit of precision.
const headroom = 8

// fixedOne returns the integer that stands for 1 in fixed point. It is the largest power of two that leaves headroom
// bits free above the input's peak.
func (p *problem[T]) fixedOne() float64 {
	const magnitudeBits = 31 // of an int32
	_, peakBits := math.Frexp(p.peak)
	return math.Ldexp(1, magnitudeBits-headroom-peakBits)
}

// A pass is work that the SPEs share, and that the PPE waits for. Each worker runs program, which must return with
// all its DMA complete.
type pass struct {
	vertical bool // a [columnPass], and not a [rowPass]
	workers  int  // the SPEs that take part; the rest are idle
	program  func(*cellmodel.SPE)
}

// passes lists the transform's passes in order.
func (t *transform) passes() []pass {
	if len(t.levels) == 0 { // one SPE is still started, and finds nothing to do
		return []pass{{workers: 1, program: func(*cellmodel.SPE) {}}}
	}
	var all []pass
	for i := range t.levels {
		l := &t.levels[i]
		columns := func(spe *cellmodel.SPE) { t.runColumnPass(spe, l) }
		rows := func(spe *cellmodel.SPE) { t.runRowPass(spe, l) }
		if !t.fused {
			all = append(all, pass{vertical: true, workers: l.workers, program: columns})
		}
		all = append(all, pass{workers: l.workers, program: rows})
	}
	if t.inverse {
		slices.Reverse(all)
	}
	return all
}

// A usage is the time and space that a transform took.
type usage struct {
	all, vertical cellmodel.Region // the time of all the passes, and of the vertical passes alone
	localStore    int              // the most bytes of buffers and routines in one SPE
}

// run does all the passes, one after another.
func (t *transform) run(ppe *cellmodel.PPE) (took usage) {
	usable := cellmodel.UsableStore(&ppe.Chip().Machine)
	for _, p := range t.passes() {
		region := kit.Pass(ppe, t.spes, p.workers, func(spe *cellmodel.SPE) {
			p.program(spe)
			took.localStore = max(took.localStore, usable-spe.Free())
		})
		took.all = took.all.Then(region)
		if p.vertical {
			took.vertical = took.vertical.Then(region)
		}
	}
	return took
}

// metrics returns the kernel's metrics for a finished run.
func (t *transform) metrics(m *machine.Machine, took usage) []kernels.Metric {
	moved := float64(took.all.Total().MemoryBytes)
	peakBytesPerSecond := m.PeakBandwidth() * float64(t.memoriesUsed)
	metrics := []kernels.Metric{
		{Name: "megabytes-moved", Value: moved / 1e6},
		{Name: "memory-bound-seconds", Value: moved / peakBytesPerSecond},
		{Name: "local-store-kilobytes", Value: float64(took.localStore) / 1e3},
	}
	if !t.fused {
		verticalShare := float64(took.vertical.Cycles()) / float64(took.all.Cycles())
		metrics = append(metrics,
			kernels.Metric{Name: "vertical-seconds", Value: m.Seconds(took.vertical.Cycles())},
			kernels.Metric{Name: "vertical-percent", Value: 100 * verticalShare},
			kernels.Metric{Name: "vertical-megabytes", Value: float64(took.vertical.Total().MemoryBytes) / 1e6})
	}
	return metrics
}
