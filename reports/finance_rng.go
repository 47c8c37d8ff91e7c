package reports

import (
	"math"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// twisterFindings holds the findings for the Mersenne Twister, a generator of random numbers. Rates are in millions
// of numbers per second. The slides are Bader's, on fast transforms.
type twisterFindings struct {
	Rate         Comparison // the modelled rate, compared with the slides' lower bound
	Cycles       float64    // SPE cycles per random number
	Memory       memoryUse
	FastestOther float64 // the best rate of another processor
	Platforms    plots.Bars
	Rates        table.Table
}

// findTwister measures the generator, and ranks the Cell among the other processors that the slides cite.
func findTwister(s *source) twisterFindings {
	rate := s.CompareOne("rng/case=mt19937/role=bound")
	r := s.Run("%s", rate.Experiment)
	f := twisterFindings{
		Rate:   rate,
		Cycles: cyclesPerSample(r),
		Memory: memoryUseOf(r),
		Rates:  sampleRates(s, "rng"),
	}
	others := []platform{
		unmodelled(s, "Pentium M", "rng/case=mt19937/machine=pentium-m"),
		unmodelled(s, "PowerPC G4", "rng/case=mt19937/machine=powerpc-g4"),
		unmodelled(s, "Pentium 4", "rng/case=mt19937/machine=pentium4"),
		unmodelled(s, "Athlon 64", "rng/case=mt19937/machine=athlon64"),
	}
	for _, other := range others {
		f.FastestOther = max(f.FastestOther, other.published)
	}
	cell := platform{name: "Cell", modelled: rate.Modelled, published: math.NaN()}
	f.Platforms = platformBars("Mersenne Twister", "numbers", append(others, cell))
	f.Platforms.Levels = []plots.Level{{Name: "published lower bound for the Cell", Value: rate.Value}}
	return f
}
