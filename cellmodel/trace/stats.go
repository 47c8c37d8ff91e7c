package trace

import (
	"maps"
	"math"
	"slices"
)

// Traffic counts what an SPE's DMA commands moved.
type Traffic struct {
	Requests    int64 // on the bus
	BytesIn     int64 // to the local store
	BytesOut    int64 // from it
	MemoryBytes int64 // the part of both that came from or went to main memory
}

// Stats say what one thread did with its time.
type Stats struct {
	Cycles       Breakdown
	Instructions int64 // of routines
	Commands     int64 // of DMA
	Traffic
	// Costs are the cycles of code that is not simulated, by name.
	Costs map[string]int64
}

// Clone returns a copy that shares nothing with s.
func (s Stats) Clone() Stats {
	s.Costs = maps.Clone(s.Costs)
	return s
}

// Add adds other, multiplied by a factor.
func (s *Stats) Add(other *Stats, factor float64) {
	scale := func(n int64) int64 { return int64(math.Round(float64(n) * factor)) }
	// Rounding each running total keeps the causes adding up to the whole.
	var sum int64   // of the causes so far
	var given int64 // that sum, scaled
	for cause, n := range other.Cycles {
		sum += n
		s.Cycles[cause] += scale(sum) - given
		given = scale(sum)
	}
	s.Instructions += scale(other.Instructions)
	s.Commands += scale(other.Commands)
	s.Requests += scale(other.Requests)
	s.BytesIn += scale(other.BytesIn)
	s.BytesOut += scale(other.BytesOut)
	s.MemoryBytes += scale(other.MemoryBytes)
	for name, n := range other.Costs {
		s.AddCost(name, scale(n))
	}
}

// AddCost puts cycles down to a named cost. It leaves Cycles as they are.
func (s *Stats) AddCost(name string, cycles int64) {
	if s.Costs == nil {
		s.Costs = map[string]int64{}
	}
	s.Costs[name] += cycles
}

// A Region is a timed stretch of work on some SPEs. It lasts as long as the
// slowest of them, and the others are idle for the difference.
type Region struct {
	SPEs []Stats
}

// Cycles is the length of the region.
func (r Region) Cycles() (longest int64) {
	for i := range r.SPEs {
		longest = max(longest, r.SPEs[i].Cycles.Total())
	}
	return longest
}

// Total adds up the SPEs.
func (r Region) Total() (total Stats) {
	for i := range r.SPEs {
		total.Add(&r.SPEs[i], 1)
	}
	return total
}

// Then returns the region that is r followed by next.
func (r Region) Then(next Region) Region {
	sum := Region{SPEs: make([]Stats, max(len(r.SPEs), len(next.SPEs)))}
	for _, part := range []Region{r, next} {
		for i := range part.SPEs {
			sum.SPEs[i].Add(&part.SPEs[i], 1)
		}
	}
	return sum.padded(r.Cycles() + next.Cycles())
}

// Per returns the average of a region that did the same thing n times.
func (r Region) Per(n int) Region {
	mean := Region{SPEs: make([]Stats, len(r.SPEs))}
	for i := range r.SPEs {
		mean.SPEs[i].Add(&r.SPEs[i], 1/float64(n))
	}
	return mean.padded(mean.Cycles())
}

// Lasting returns the region stretched with idle time to at least a number of
// cycles, for work on the PPE that belongs to it.
func (r Region) Lasting(cycles int64) Region {
	stretched := Region{SPEs: slices.Clone(r.SPEs)}
	return stretched.padded(max(cycles, r.Cycles()))
}

// padded adds idle cycles to each SPE, in place, until it has the given number in all.
func (r Region) padded(cycles int64) Region {
	for i := range r.SPEs {
		r.SPEs[i].Cycles[Idle] += cycles - r.SPEs[i].Cycles.Total()
	}
	return r
}
