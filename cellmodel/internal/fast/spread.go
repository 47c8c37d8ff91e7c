package fast

import "math"

// A spread gathers the lengths of some rounds, in cycles, to tell how well their mean is known.
type spread struct {
	count, mean float64
	squares     float64 // the sum of the squared differences from the mean
}

// add takes in one round, by Welford's method.
func (s *spread) add(cycles int64) {
	s.count++
	offBefore := float64(cycles) - s.mean
	s.mean += offBefore / s.count
	offAfter := float64(cycles) - s.mean
	s.squares += offBefore * offAfter
}

// isPrecise reports whether the mean is very likely within 1% of that of many more such rounds.
func (s *spread) isPrecise() bool {
	const (
		tolerance = 0.01 // of the mean
		margin    = 3    // standard errors
		// A few rounds may agree by chance, so the margin is wider for them. It is doubled at this many.
		fewRounds = 4
	)
	if s.count < 2 {
		return false
	}
	variance := s.squares / (s.count - 1)
	standardError := math.Sqrt(variance / s.count)
	caution := 1 + fewRounds/s.count
	return margin*caution*standardError <= tolerance*s.mean
}
