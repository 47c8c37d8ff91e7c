package rng

import "github.com/cellbench/cellbench/internal/parallel"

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

// streams returns the number of generators, which is at least 1.
func (s Simulation) streams() int { return max(s.Streams, 1) }

// Share returns the number of paths that a stream draws.
func (s Simulation) Share(stream int) int {
	first, end := parallel.Split(s.Paths, 1, s.streams(), stream)
	return end - first
}

// Shortened returns s with a fraction of its paths, for checking vector code against the much slower plain Go. It
// keeps at least a [Block] of paths for each stream, so a short simulation is unchanged.
func (s Simulation) Shortened() Simulation {
	const shrink = 64 // a choice: a smaller divisor checks more paths, and takes longer
	fewest := s.streams() * len(Block{})
	s.Paths = min(s.Paths, max(s.Paths/shrink, fewest))
	return s
}

// Run estimates the means of n quantities. It calls walk once for each stream, concurrently. walk must draw the
// given number of paths from normals, and add each path's n quantities to moments.
func (s Simulation) Run(n int, walk func(normals *Normals, paths int, moments []Moments)) []Estimate {
	streams := s.streams()
	threads := streams
	parts := make([][]Moments, streams) // each stream's moments
	parallel.For(threads, streams, s, func(s Simulation, _, stream int) {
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
