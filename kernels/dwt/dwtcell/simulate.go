package dwtcell

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/dwt"
)

// plan returns the problem's transform, without its levels, or says why the
// local store cannot hold it.
func (p *problem[T]) plan() (*transform, error) {
	t := &transform{
		variant:    p.variant(),
		arithmetic: p.arithmetic,
		inverse:    p.inverse,
		planes:     p.planes,
		spes:       p.SPEs(),
		group:      p.Int("group"),
		buffers:    p.Int("buffers"),
		depth:      p.Int("depth"),
		batch:      p.Int("batch"),
		unroll:     p.Int("unroll"),
	}
	t.checked = !t.cascaded && p.Value("without") != transferChecks
	return t, t.fit(&p.Machine)
}

// An offload is a transform, and the stores that it reads and writes.
type offload[T dwt.Sample] struct {
	*problem[T]
	transform *transform
	from, to  store
	memories  int // the most chips whose memory a level uses
}

func (o *offload[T]) Put(chip *cellmodel.Chip) { o.put(chip, o.from) }
func (o *offload[T]) Get(chip *cellmodel.Chip) { o.get(chip, o.to) }

func (o *offload[T]) Run(ppe *cellmodel.PPE) kernels.Outcome {
	took := o.transform.run(ppe)
	return kernels.Outcome{Region: took.all, Metrics: o.transform.metrics(&o.Machine, took, o.memories)}
}

func (p *problem[T]) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	t, err := p.plan()
	if err != nil {
		return nil, err
	}
	var from, to store
	t.levels, from, to = layOut(chip, p.rect, p.planes, p.levels)
	if p.inverse {
		from, to = to, from
	}
	memories := t.memories(chip, 1)
	for i := range slices.Backward(t.levels) { // where levels share a page, the finest has it
		l := &t.levels[i]
		l.sharing = t.share(chip, l)
		memories = max(memories, t.memories(chip, l.workers))
		if t.fused && memories > 1 {
			t.place(chip, l)
		}
	}
	return &offload[T]{problem: p, transform: t, from: from, to: to, memories: memories}, nil
}

func (t *transform) metrics(m *machine.Machine, took tally, memories int) []kernels.Metric {
	moved := float64(took.all.Total().MemoryBytes)
	metrics := []kernels.Metric{
		{Name: "megabytes-moved", Value: moved / 1e6},
		{Name: "memory-bound-seconds", Value: moved / (m.Memory.PeakGBs * 1e9 * float64(memories))},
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

// headroom is the bits by which the sums inside a 9/7 transform may outgrow its input.
const headroom = 8

// one is 1 in fixed point: as large as leaves the headroom.
func (p *problem[T]) one() float64 {
	_, bits := math.Frexp(p.peak)
	return math.Ldexp(1, 31-headroom-bits)
}

func (p *problem[T]) eachRow(samples []T, s store, visit func(at cellmodel.EA, row []T)) {
	for i := range len(samples) / p.rect.Dx() {
		visit(s.data(i/p.rect.Dy(), i%p.rect.Dy()), samples[i*p.rect.Dx():][:p.rect.Dx()])
	}
}

func (p *problem[T]) put(chip *cellmodel.Chip, s store) {
	words := make([]int32, p.rect.Dx())
	one := p.one()
	p.eachRow(p.in, s, func(at cellmodel.EA, row []T) {
		if p.arithmetic != fixed {
			cellmodel.Put(chip, at, row)
			return
		}
		for x, v := range row {
			words[x] = int32(math.RoundToEven(float64(v) * one))
		}
		cellmodel.Put(chip, at, words)
	})
}

func (p *problem[T]) get(chip *cellmodel.Chip, s store) {
	words := make([]int32, p.rect.Dx())
	one := p.one()
	p.eachRow(p.out, s, func(at cellmodel.EA, row []T) {
		if p.arithmetic != fixed {
			cellmodel.Get(chip, at, row)
			return
		}
		cellmodel.Get(chip, at, words)
		for x, v := range words {
			row[x] = T(float64(v) / one)
		}
	})
}
