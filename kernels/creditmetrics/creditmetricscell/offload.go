package creditmetricscell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

const (
	bandBytes = 2 * kit.Double                              // a band is a floor and a loss
	lossBytes = creditmetrics.ScenariosPerDraw * kit.Double // the losses of one draw
	// perLine is the number of doubles in a 128-byte line, the alignment at which DMA is fastest.
	perLine = cellmodel.Line / kit.Double
	// panelWidth is how many columns of the triangular factor go into one product. Package gemmcell computes ten
	// columns at a time, so this is a multiple of ten. Which multiple is a choice: narrower panels skip more zeros, but
	// fetch the variates more often.
	panelWidth = 20
	// singleBufferTag is the DMA tag of the one buffer that draw and revalueShare each use beside their rings. The
	// rings, of two buffers each, have tags 0 and 1.
	singleBufferTag = 2
)

// An offload runs the model's four steps on the SPEs: factor the correlations, draw independent variates, multiply the
// two, and revalue the loans. Each step ends before the next starts, as calls of libraries would.
//
// A name is a borrower, and a draw is one random variate for every name. A name's return is the change in the value of
// its assets. Its bands divide the returns into ranges, one for each rating that it may end with.
type offload struct {
	*problem
	design
	routines kit.Program
	draws    int // the simulation's draws, rounded up to a multiple of perLine

	// independent holds the uncorrelated variates, and returns the correlated ones. Both have a row for each draw, and
	// a column for each name.
	independent, returns gemmcell.Matrix
	// panels are groups of the Cholesky factor's columns. A panel has the rows down to its last diagonal element.
	// Before the first step, the panels hold the upper triangle of the correlations.
	panels   []gemmcell.Matrix
	width    int              // columns in each panel but the last
	products []*gemmcell.Plan // one for each panel

	statesAt, bandsAt cellmodel.EA // the addresses of each name's Mersenne Twister, and of its bands
	lossesAt          cellmodel.EA // the address of the output
}

// allocate lays out the problem's arrays in the chip's main memory.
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

// Plan allocates the arrays, and plans the product of the variates with each panel of the factor.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	o := p.allocate(chip)
	o.routines = routinesFor(p.Machine.SPU.Timing())
	if err := o.checkBlocksFit(); err != nil {
		return nil, err
	}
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

// factorColumn returns the address of a name's column of the Cholesky factor.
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
		seconds := o.Machine.Seconds(ppe.Now() - start)
		metrics = append(metrics, kernels.Metric{Name: name + "-seconds", Value: seconds})
	}
	timed("factor", func() { o.factor(ppe) })
	timed("draw", func() { ppe.Offload(o.SPEs(), o.draw) })
	timed("product", func() { gemmcell.Run(ppe, o.products...) })
	timed("revalue", func() { ppe.Offload(o.SPEs(), o.revalueShare) })
	return kernels.Outcome{Region: ppe.Offloaded(o.SPEs()), Metrics: metrics}
}

// draw fills the columns of an SPE's share of the names with independent variates.
func (o *offload) draw(spe *cellmodel.SPE) {
	// quads is the length of both slices that Normals takes. Each of their elements is four numbers.
	const quads = spurand.Block / 4
	twister := spurand.MTRoutine(o.twister)
	normals := o.routines["Normals"]
	spe.LoadRoutine(normals)
	out := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: spurand.Block * kit.Double})
	state := kit.NewBuffer(spe, spurand.MaxStateBytes, singleBufferTag)
	words := spe.Alloc(spurand.BlockBytes)

	firstName, names := spe.Share(o.names)
	step := 0 // counts the blocks of all the names, so that the two buffers keep alternating
	for name := firstName; name < firstName+names; name++ {
		state.Get(o.stateOf(name), spurand.BlockBytes)
		state.Wait()
		for first := 0; first < o.draws; first += spurand.Block {
			buffer := out.At(step)
			step++
			spe.Call(twister, state.LS, words)
			buffer.Wait() // for the put of the buffer's previous variates
			spe.Call(normals, buffer.LS, quads, words, quads)
			variates := min(spurand.Block, o.draws-first)
			variatesAt := o.independent.Column(name).Add(first * kit.Double)
			buffer.Put(variatesAt, variates*kit.Double)
		}
	}
}

// revalueShare computes the portfolio's losses for an SPE's share of the draws, a chunk of draws at a time. The chunk's
// losses stay in the SPE's local store, while each name's returns and bands are fetched in turn.
func (o *offload) revalueShare(spe *cellmodel.SPE) {
	revalue := o.routines[o.revalue]
	spe.LoadRoutine(revalue)
	const (
		drawBytes = 2*kit.Double + lossBytes      // for each draw: a return in each of two buffers, and two losses
		mostDraws = cellmodel.MaxDMA / kit.Double // the returns that one DMA command can fetch
	)
	// Half of the free store is a choice, which leaves plenty for the bands and for rounding the chunk up.
	room := spe.Free() / 2
	chunk := min(mostDraws, cellmodel.RoundUp(room/drawBytes, perLine))
	returns := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: chunk * kit.Double})
	// This ring has the same DMA tags as returns, so a wait for a name's returns also waits for its bands.
	bands := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: maxRatings * bandBytes})
	losses := kit.NewBuffer(spe, chunk*lossBytes, singleBufferTag)

	// Shares and chunks are whole lines of 16 returns, so each has the multiple of eight that RevalueUnrolled needs.
	start, end := parallel.Split(o.draws, perLine, o.SPEs(), spe.ID)
	for first := start; first < end; first += chunk {
		draws := min(chunk, end-first)
		fetch := func(name int) {
			returnsAt := o.returns.Column(name).Add(first * kit.Double)
			returns.At(name).Get(returnsAt, draws*kit.Double)
			bands.At(name).Get(o.bandsOf(name), o.ratings*bandBytes)
		}
		lossesAt := o.lossesAt.Add(first * lossBytes)
		// These are the lengths of the routine's slices, whose elements have o.lanes doubles each.
		lossesLength := creditmetrics.ScenariosPerDraw * draws / o.lanes
		returnsLength := draws / o.lanes
		losses.Get(lossesAt, draws*lossBytes) // main memory starts as zeros, so this clears the buffer
		losses.Wait()
		for name := range kit.Prefetch(o.names, returns.Len()-1, fetch) {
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
