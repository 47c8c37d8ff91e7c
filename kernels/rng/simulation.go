package rng

import (
	"math"

	"github.com/cellbench/cellbench/internal/parallel"
)

// A Simulation says how a Monte Carlo estimate draws its paths. The same
// Simulation always gives the same estimate.
type Simulation struct {
	Paths  int // at least 1
	Seed   uint32
	Method Method
	// Streams is how many generators share the paths, each on its own thread.
	// Zero means one.
	Streams int
}

// Share is the number of paths that a stream draws.
func (s Simulation) Share(stream int) int {
	first, end := parallel.Split(s.Paths, 1, max(s.Streams, 1), stream)
	return end - first
}

// Shortened returns s with about as many paths as plain Go draws while vector code
// draws all of s. It keeps a block for each stream, and so a short s whole.
func (s Simulation) Shortened() Simulation {
	const speedUp = 64
	blockEach := max(s.Streams, 1) * StateWords
	s.Paths = min(s.Paths, max(s.Paths/speedUp, blockEach))
	return s
}

// Run estimates the means of n quantities. On each stream, walk draws that
// stream's paths and adds each one's quantities to the n moments.
func (s Simulation) Run(n int, walk func(normals *Normals, paths int, moments []Moments)) []Estimate {
	parts := make([][]Moments, max(s.Streams, 1))
	parallel.For(len(parts), len(parts), s, func(s Simulation, _, stream int) {
		parts[stream] = make([]Moments, n)
		normals := NewNormals(Stream(s.Seed, stream), s.Method)
		walk(normals, s.Share(stream), parts[stream])
	})
	estimates := make([]Estimate, n)
	for i := range estimates {
		var total Moments
		for _, part := range parts {
			total.Merge(part[i])
		}
		estimates[i] = total.Estimate()
	}
	return estimates
}

// Moments summarise a sample. The zero value is the empty one.
type Moments struct {
	Count, Mean float64
	Spread      float64 // the sum of squared differences from the mean
}

// Add adds values to the sample.
func (m *Moments) Add(values []float64) {
	more := Moments{Count: float64(len(values))}
	for _, x := range values {
		more.Mean += x
	}
	more.Mean /= more.Count
	for _, x := range values {
		more.Spread += (x - more.Mean) * (x - more.Mean)
	}
	m.Merge(more)
}

// Merge adds another sample to this one.
func (m *Moments) Merge(other Moments) {
	if other.Count == 0 {
		return
	}
	gap := other.Mean - m.Mean
	share := other.Count / (m.Count + other.Count)
	m.Spread = m.Spread + other.Spread + gap*gap*m.Count*share
	m.Mean += gap * share
	m.Count += other.Count
}

// An Estimate is a sample's mean with its standard error.
type Estimate struct{ Mean, StandardError float64 }

// Estimate returns the sample's estimate. What the sample is too small to tell is
// NaN: the error of one value, and the mean of none.
func (m Moments) Estimate() Estimate {
	switch m.Count {
	case 0:
		return Estimate{math.NaN(), math.NaN()}
	case 1:
		return Estimate{m.Mean, math.NaN()}
	}
	variance := m.Spread / (m.Count - 1)
	return Estimate{m.Mean, math.Sqrt(variance / m.Count)}
}

// An Expectation is the true mean and standard deviation of a quantity.
type Expectation struct{ Mean, Deviation float64 }
