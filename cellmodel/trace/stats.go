package trace

import (
	"maps"
	"math"
	"slices"
)

// Traffic counts what an SPE's DMA commands moved.
type Traffic struct {
	Requests    int64 // requests on the bus
	BytesIn     int64 // bytes moved into the local store
	BytesOut    int64 // bytes moved out of the local store
	MemoryBytes int64 // the part of BytesIn and BytesOut that came from or went to main memory
}

// Stats say what one thread did with its time.
type Stats struct {
	Cycles       Breakdown
	Instructions int64 // SPU instructions executed, in routines or in a whole program
	Commands     int64 // DMA commands issued
	Traffic
	// Costs are the part of Cycles that was charged for code that is not simulated, by name.
	Costs map[string]int64
}

// Clone returns a copy that shares nothing with s.
func (s Stats) Clone() Stats {
	s.Costs = maps.Clone(s.Costs)
	return s
}

// Add adds the counts of other to s, each multiplied by factor and rounded.
func (s *Stats) Add(other *Stats, factor float64) {
	scale := func(n int64) int64 { return int64(math.Round(float64(n) * factor)) }
	// Round the running total rather than each cause, so that the causes add up to the scaled total.
	var sum int64   // the cycles of the causes so far
	var given int64 // the scaled cycles added to s so far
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

// AddCost adds cycles to a named cost. The caller must also charge them to a cause in Cycles.
func (s *Stats) AddCost(name string, cycles int64) {
	if s.Costs == nil {
		s.Costs = map[string]int64{}
	}
	s.Costs[name] += cycles
}

// A Region is a timed stretch of work on some SPEs. It lasts as long as the slowest
// SPE takes, and the other SPEs count as idle for the rest of that time.
type Region struct {
	SPEs []Stats
}

// Cycles returns the length of the region.
func (r Region) Cycles() (longest int64) {
	for i := range r.SPEs {
		longest = max(longest, r.SPEs[i].Cycles.Total())
	}
	return longest
}

// Total returns the sum of the SPEs' statistics.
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

// Per returns the average of one repetition, for a region that repeated the same work n times.
func (r Region) Per(n int) Region {
	mean := Region{SPEs: make([]Stats, len(r.SPEs))}
	for i := range r.SPEs {
		mean.SPEs[i].Add(&r.SPEs[i], 1/float64(n))
	}
	return mean.padded(mean.Cycles())
}

// Lasting returns the region padded with idle time to at least the given number of
// cycles. It accounts for work on the PPE during which the SPEs wait. The result
// shares its Costs maps with r.
func (r Region) Lasting(cycles int64) Region {
	stretched := Region{SPEs: slices.Clone(r.SPEs)}
	return stretched.padded(max(cycles, r.Cycles()))
}

// padded adds idle cycles to each SPE, in place, until the SPE's total is the given number. It returns r.
func (r Region) padded(cycles int64) Region {
	for i := range r.SPEs {
		r.SPEs[i].Cycles[Idle] += cycles - r.SPEs[i].Cycles.Total()
	}
	return r
}
