package creditmetricscell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

const (
	double    = 8          // bytes
	bandBytes = 2 * double // its floor and its loss
	lossBytes = 2 * double // of a draw, which makes two scenarios
	perLine   = cellmodel.Line / double
	// panelWidth is how many columns of the triangular factor go into one product. It is a whole number of gemm's
	// register tiles.
	panelWidth = 20
	// besideRing is the tag of a buffer that is used beside a ring of two, which has tags 0 and 1.
	besideRing = 2
)

// An offload makes each of the model's four steps in turn, as calls of libraries would.
type offload struct {
	*problem
	design
	routines map[string]*asm.Routine
	draws    int // rounded up to whole lines

	// These have a row for each draw, and a column for each name.
	independent, returns gemmcell.Matrix
	// panels are groups of the factor's columns. A panel has the rows down to its last diagonal element. They hold the
	// correlations' upper triangle until those are factored.
	panels   []gemmcell.Matrix
	width    int              // columns in each panel but the last
	products []*gemmcell.Plan // one for each panel

	statesAt, bandsAt cellmodel.EA // each name's Mersenne Twister, and its bands
	lossesAt          cellmodel.EA
}

func (p *problem) allocate(chip *cellmodel.Chip) *offload {
	o := &offload{problem: p, design: designs[p.Variant()], width: p.names}
	if o.triangular {
		o.width = panelWidth
	}
	o.draws = cellmodel.RoundUp(p.simulation.Draws(), perLine)
	o.independent = gemmcell.NewMatrix(chip, o.draws, p.names)
	o.returns = gemmcell.NewMatrix(chip, o.draws, p.names)
	for first := 0; first < p.names; first += o.width {
		end := min(first+o.width, p.names)
		o.panels = append(o.panels, gemmcell.NewMatrix(chip, end, end-first))
	}
	o.statesAt = chip.Alloc(p.names * spurand.BlockBytes)
	o.bandsAt = chip.Alloc(p.names * p.ratings * bandBytes)
	o.lossesAt = chip.Alloc(o.draws * lossBytes)
	return o
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := p.allocate(chip)
	o.routines = routinesFor(p.Machine.SPU.Timing())
	for i, panel := range o.panels {
		product := gemmcell.Product{
			C:       o.returns.Columns(i*o.width, panel.Cols),
			A:       o.independent.Columns(0, panel.Rows),
			B:       panel,
			Variant: "tuned",
			SPEs:    p.SPEs(),
		}
		o.products = append(o.products, product.Plan(chip))
	}
	return o, nil
}

func (o *offload) factorColumn(name int) cellmodel.EA {
	return o.panels[name/o.width].Column(name % o.width)
}

func (o *offload) stateOf(name int) cellmodel.EA { return o.statesAt.Add(name * spurand.BlockBytes) }
func (o *offload) bandsOf(name int) cellmodel.EA { return o.bandsAt.Add(name * o.ratings * bandBytes) }

func (o *offload) Put(chip *cellmodel.Chip) {
	for j, name := range o.model.Names {
		cellmodel.Put(chip, o.factorColumn(j), o.model.Correlations.Col(j)[:j+1])
		state := rng.Stream(o.simulation.Seed, j).State()
		cellmodel.Put(chip, o.stateOf(j), state[:])
		for k, band := range o.model.Bands(name) {
			cellmodel.Put(chip, o.bandsOf(j).Add(k*bandBytes), []float64{band.Floor, band.Loss})
		}
	}
}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	var metrics []kernels.Metric
	timed := func(name string, step func()) {
		start := ppe.Now()
		step()
		metrics = append(metrics, kernels.Metric{Name: name + "-seconds", Value: o.Machine.Seconds(ppe.Now() - start)})
	}
	timed("factor", func() { o.factor(ppe) })
	timed("draw", func() { ppe.Offload(o.SPEs(), o.draw) })
	timed("product", func() { gemmcell.Run(ppe, o.products...) })
	timed("revalue", func() { ppe.Offload(o.SPEs(), o.revalueShare) })
	return kernels.Outcome{Region: ppe.Offloaded(o.SPEs()), Metrics: metrics}
}

// draw fills the columns of an SPE's share of the names with independent variates.
func (o *offload) draw(spe *cellmodel.SPE) {
	const quads = spurand.Block / 4 // the length of both slices of Normals, whose elements have four numbers
	twister := spurand.MT(o.twister, new(rng.MT)).Routine
	normals := o.routines["Normals"]
	spe.LoadRoutine(normals)
	out := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: spurand.Block * double})
	state := kit.NewBuffer(spe, 2*spurand.BlockBytes, besideRing) // the twister keeps a second copy
	words := spe.Alloc(spurand.BlockBytes)

	firstName, names := spe.Share(o.names)
	step := 0
	for name := firstName; name < firstName+names; name++ {
		state.Get(o.stateOf(name), spurand.BlockBytes)
		state.Wait()
		for first := 0; first < o.draws; first += spurand.Block {
			buffer := out.At(step)
			step++
			spe.Call(twister, state.LS, words)
			buffer.Wait()
			spe.Call(normals, buffer.LS, quads, words, quads)
			draws := min(spurand.Block, o.draws-first)
			buffer.Put(o.independent.Column(name).Add(first*double), draws*double)
		}
	}
}

// revalueShare takes an SPE's share of the draws through every name, a chunk at a time. The chunk's losses stay in the
// local store, while each name's returns and bands stream past.
func (o *offload) revalueShare(spe *cellmodel.SPE) {
	revalue := o.routines[o.revalue]
	spe.LoadRoutine(revalue)
	const (
		drawBytes = 2*double + lossBytes // its return in each of two buffers, and its losses
		mostDraws = 2048
	)
	fitting := spe.Free() / 2 / drawBytes // in half of the free store
	chunk := min(mostDraws, cellmodel.RoundUp(fitting, perLine))
	returns := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: chunk * double})
	bands := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: maxRatings * bandBytes}) // with the same tags
	losses := kit.NewBuffer(spe, chunk*lossBytes, besideRing)

	first, end := parallel.Split(o.draws, perLine, o.SPEs(), spe.ID)
	for ; first < end; first += chunk {
		draws := min(chunk, end-first)
		fetch := func(name int) {
			returns.At(name).Get(o.returns.Column(name).Add(first*double), draws*double)
			bands.At(name).Get(o.bandsOf(name), o.ratings*bandBytes)
		}
		lossesAt := o.lossesAt.Add(first * lossBytes)
		lossesLength, returnsLength := 2*draws/o.lanes, draws/o.lanes // of the routine's slices
		losses.Get(lossesAt, draws*lossBytes)                         // which are zero
		losses.Wait()
		for name := range kit.Prefetch(o.names, 1, fetch) {
			returns.At(name).Wait()
			spe.Call(revalue,
				losses.LS, lossesLength,
				returns.At(name).LS, returnsLength,
				bands.At(name).LS, o.ratings)
		}
		losses.Put(lossesAt, draws*lossBytes)
		losses.Wait()
	}
}

func (o *offload) Get(chip *cellmodel.Chip) {
	o.losses = make([]float64, o.simulation.Scenarios)
	cellmodel.Get(chip, o.lossesAt, o.losses)
}
