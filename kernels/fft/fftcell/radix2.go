package fftcell

import (
	"context"
	"math"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/fft"
)

const (
	// minShare is the fewest points for one SPE: a vector in each half of two chunks.
	minShare = 4 * lanes
	// maxBlock is the most butterflies in a block. The buffers then take 64 KiB.
	maxBlock = 1024
)

// planes are the addresses of an array's real and imaginary parts, which FFTC
// keeps apart.
type planes[Address any] [2]Address

// radix2 is FFTC's offload. In a stage whose outputs lie dist apart, butterfly
// k takes points k and k+n/2. With g as k rounded down to a multiple of dist,
// it puts their sum at k+g, and their difference times twiddle g at k+g+dist.
// SPE i always has the ith share of the butterflies, so of the 2p chunks of the
// input it reads i and i+p.
type radix2 struct {
	*problem
	stages   int
	share    int                    // butterflies for each SPE
	block    int                    // butterflies for each call
	arrays   []planes[cellmodel.EA] // what each stage reads, then the result
	twiddles planes[[]float32]
	barrier  func(*cellmodel.SPE)

	// These are cycles: on SPE 0, and for waiting the sum over all SPEs.
	bareBarrier, firstStages, waiting int64
}

// rehearsals is the number of barriers before the timed region. The last is
// timed, as a barrier with no work around it.
const rehearsals = 3

func (p *problem) simulateRadix2(ctx context.Context, chip *cellmodel.Chip) (kernels.Outcome, error) {
	spes := p.SPEs()
	r := &radix2{problem: p, stages: bits.Len(uint(p.n)) - 1, share: p.n / 2 / spes, barrier: barriers[p.Value("barrier")]}
	r.block = min(r.share/2, maxBlock)
	for range 3 { // the input, which every pass needs, and two that take turns
		r.arrays = append(r.arrays, planes[cellmodel.EA]{chip.Alloc(p.n * floatSize), chip.Alloc(p.n * floatSize)})
	}
	for len(r.arrays) <= r.stages {
		r.arrays = append(r.arrays, r.arrays[len(r.arrays)-2])
	}
	for part, values := range separate(p.signal.Data) {
		cellmodel.Put(chip, r.arrays[0][part], values)
	}
	twiddles, sign := make([]complex64, p.n/2), 1
	if p.inverse {
		sign = -1
	}
	for k := range twiddles {
		twiddles[k] = fft.Twiddle(sign*k, p.n)
	}
	r.twiddles = separate(twiddles)

	var region cellmodel.Region
	err := chip.Run(ctx, func(ppe *cellmodel.PPE) {
		job := ppe.Start(spes, r.program)
		if p.Value("barrier") == "ppe" {
			for range rehearsals + p.passes*r.stages {
				hostMeeting(ppe, spes)
			}
		}
		region = ppe.Join(job)
	})
	if err != nil {
		return kernels.Outcome{}, err
	}

	result := separate(p.result.Data)
	for part, values := range result {
		cellmodel.Get(chip, r.arrays[r.stages][part], values)
	}
	for i := range p.result.Data {
		p.result.Data[i] = complex(result[0][i], result[1][i])
	}
	percent := 100 / float64(region.Cycles())
	return kernels.Outcome{Region: region.Per(p.passes), Metrics: []kernels.Metric{
		{Name: "first-stages-percent", Value: float64(r.firstStages) * percent},
		{Name: "barrier-percent", Value: float64(r.waiting) / float64(spes) * percent},
		{Name: "bare-barrier-seconds", Value: chip.Machine.Seconds(r.bareBarrier)},
	}}, nil
}

func separate(points []complex64) planes[[]float32] {
	re, im := make([]float32, len(points)), make([]float32, len(points))
	for i, x := range points {
		re[i], im[i] = real(x), imag(x)
	}
	return planes[[]float32]{re, im}
}

// A radix2SPE is one SPE's part. Its buffers hold a pair of blocks.
type radix2SPE struct {
	*radix2
	spe                    *cellmodel.SPE
	low, high, out, tables planes[int]
}

// Blocks take the tags 0 and 1 in turn for their gets, and these for their puts.
const putTag cellmodel.Tag = 2

func (r *radix2) program(spe *cellmodel.SPE) {
	alloc := func(points int) planes[int] {
		return planes[int]{spe.Alloc(points * floatSize), spe.Alloc(points * floatSize)}
	}
	s := radix2SPE{r, spe, alloc(2 * r.block), alloc(2 * r.block), alloc(4 * r.block), alloc(r.n / 2)}
	for part, values := range r.twiddles {
		cellmodel.Store(spe, s.tables[part], values)
	}
	meet := func() (cycles int64) {
		start := spe.Now()
		r.barrier(spe)
		return spe.Now() - start
	}
	for range rehearsals {
		if cycles := meet(); spe.ID == 0 {
			r.bareBarrier = cycles
		}
	}
	startTiming(spe)
	for range r.passes {
		start := spe.Now()
		for stage := range r.stages {
			s.stage(1<<stage, r.arrays[stage], r.arrays[stage+1])
			waited := meet() // apart from the sum, to which other SPEs add meanwhile
			r.waiting += waited
			if stage == 1 && spe.ID == 0 {
				r.firstStages += spe.Now() - start
			}
		}
	}
}

// stage runs the SPE's butterflies of one stage, a pair of blocks at a time.
func (s *radix2SPE) stage(dist int, from, to planes[cellmodel.EA]) {
	spe, block := s.spe, s.block
	first, end := spe.ID*s.share, (spe.ID+1)*s.share
	get := func(k int) {
		half := k / block % 2
		for part := 0; part < 2 && k < end; part++ {
			spe.Get(s.low[part]+half*block*floatSize, from[part].Add(k*floatSize), block*floatSize, cellmodel.Tag(half))
			spe.Get(s.high[part]+half*block*floatSize, from[part].Add((k+s.n/2)*floatSize), block*floatSize, cellmodel.Tag(half))
		}
	}
	put := func(place, index, points int, tag cellmodel.Tag) {
		for part := range 2 {
			spe.Put(s.out[part]+place*floatSize, to[part].Add(index*floatSize), points*floatSize, tag)
		}
	}
	get(first)
	get(first + block)
	for pair := first; pair < end; pair += 2 * block {
		if dist < block {
			// A block's sums and differences alternate in one run of the output.
			for half := range 2 {
				k, tag := pair+half*block, cellmodel.Tag(half)
				spe.Wait(tag, putTag+tag)
				s.compute(k, dist, 2*half*block, dist)
				put(2*half*block, 2*k, 2*block, putTag+tag)
				get(k + 2*block)
			}
			continue
		}
		// FFTC's second loop waits for both blocks, and puts sums and differences apart.
		spe.Wait(0, 1, putTag)
		for half := range 2 {
			s.compute(pair+half*block, dist, half*block, 2*block)
			get(pair + (half+2)*block)
		}
		run := min(dist, 2*block)
		for k := pair; k < pair+2*block; k += run {
			put(k-pair, k+k&^(dist-1), run, putTag)
			put(k-pair+2*block, k+k&^(dist-1)+dist, run, putTag)
		}
	}
	spe.Wait(putTag, putTag+1)
}

// compute runs the block that starts at butterfly k. Its first sum goes to a
// place in the output buffer, and each difference gap points after its sum.
func (s *radix2SPE) compute(k, dist, place, gap int) {
	shape := stageShape{unroll: 1, scalar: s.Variant() == "reference", scaled: s.inverse && dist == s.n/2}
	if s.Variant() == "unrolled" {
		shape.unroll = min(stageUnroll, s.block/lanes)
	}
	run, step := min(dist, s.block), shape.step()
	groups, trips := s.block/run, run/step
	if run < step {
		shape.dist, groups, trips = dist, 1, s.block/step
	}
	in, twiddle := k%(2*s.block)*floatSize, k&^(dist-1)*floatSize
	s.spe.Call(stageRoutine(shape),
		s.low[0]+in, s.low[1]+in, s.high[0]+in, s.high[1]+in,
		s.out[0]+place*floatSize, s.out[1]+place*floatSize, s.tables[0]+twiddle, s.tables[1]+twiddle,
		gap*floatSize, int(math.Float32bits(s.scale())), groups, trips)
}
