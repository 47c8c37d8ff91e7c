package creditmetrics

import (
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/rng"
)

// A Simulation says how to draw scenarios. Name (borrower) j takes its variates from the seed's stream j. So the
// scenarios do not depend on the number of threads, and a longer simulation starts with those of a shorter one.
type Simulation struct {
	Scenarios int
	Seed      uint32
	Threads   int // one per core if 0
}

// ScenariosPerDraw is 2 because sampling is antithetic: scenario 2d uses draw d, and scenario 2d+1 uses its negative.
const ScenariosPerDraw = 2

// Draws returns the number of variates that each name needs.
func (s Simulation) Draws() int { return round.Pieces(s.Scenarios, ScenariosPerDraw) }

// Normals returns the independent variates of a name, given its index in the portfolio.
func (s Simulation) Normals(name int) *rng.Normals {
	return rng.NewNormals(rng.Stream(s.Seed, name), rng.Cartesian)
}

// Losses returns the portfolio's loss in each scenario. A gain is negative.
func (m Model) Losses(s Simulation) ([]float64, error) {
	return m.losses(s, func(c, a, b gemm.Matrix) { gemm.Mul(c, a, b, s.Threads) })
}

// LossesPlain is like Losses, but uses the textbook matrix product.
func (m Model) LossesPlain(s Simulation) ([]float64, error) { return m.losses(s, gemm.MulPlain) }

// losses simulates a batch of draws at a time. It draws independent variates, correlates them by multiplying by the
// Cholesky factor, and revalues every loan.
func (m Model) losses(s Simulation, multiply func(c, a, b gemm.Matrix)) ([]float64, error) {
	if err := m.checkPortfolio(); err != nil {
		return nil, err
	}
	factor, err := m.Factor()
	if err != nil {
		return nil, err
	}
	names := len(m.Names)
	b := &batch{
		threads:     parallel.Threads(s.Threads, names, namesPerThread),
		independent: gemm.New(batchDraws, names),
		returns:     gemm.New(batchDraws, names),
	}
	for j, name := range m.Names {
		b.normals = append(b.normals, s.Normals(j))
		b.bands = append(b.bands, m.Bands(name))
	}
	mostDraws := s.Draws() + batchDraws // the last batch may run over
	losses := make([]float64, ScenariosPerDraw*mostDraws)
	for first := 0; first < s.Draws(); first += batchDraws {
		b.losses = losses[ScenariosPerDraw*first:]
		parallel.For(b.threads, names, b, (*batch).draw)
		multiply(b.returns, b.independent, factor)
		parallel.For(b.threads, b.threads, b, (*batch).revalue)
	}
	return losses[:s.Scenarios], nil
}

const (
	batchDraws = len(rng.Block{}) // draws for each name in a batch
	// namesPerThread is the fewest names for each thread. It is a choice: with a lower one, a small portfolio would use
	// more cores, but each would have less work to set against the cost of handing it a batch.
	namesPerThread = 8
)

// A batch is one block of draws for every name. Its matrices have a row for each draw, and a column for each name.
type batch struct {
	threads              int
	normals              []*rng.Normals // by name
	bands                [][]Band       // by name
	independent, returns gemm.Matrix    // the variates before and after they are correlated
	losses               []float64      // from the batch's first scenario on
}

// draw fills a name's column with independent variates.
func (b *batch) draw(_, name int) {
	column := (*rng.Block)(b.independent.Col(name))
	b.normals[name].Fill(column)
}

// revalue adds every name's losses for one thread's part of the batch's draws.
func (b *batch) revalue(_, part int) {
	const unit = 1 // a part may start at any draw
	first, end := parallel.Split(batchDraws, unit, b.threads, part)
	losses := b.losses[ScenariosPerDraw*first:]
	for name, bands := range b.bands {
		returns := b.returns.Col(name)[first:end]
		Revalue(losses, returns, bands)
	}
}
