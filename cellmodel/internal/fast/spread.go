package fast

import "math"

// A spread gathers the lengths of some rounds, in cycles, to tell how well their mean is known.
type spread struct {
	count   float64 // the number of rounds
	mean    float64 // their mean length
	squares float64 // the sum of the squared differences from the mean
}

// add updates the statistics with the length of one round, by Welford's method.
func (s *spread) add(cycles int64) {
	s.count++
	offBefore := float64(cycles) - s.mean
	s.mean += offBefore / s.count
	offAfter := float64(cycles) - s.mean
	s.squares += offBefore * offAfter
}

// isPrecise reports whether the mean so far is very likely within 1% of the true mean.
func (s *spread) isPrecise() bool {
	const (
		tolerance = 0.01 // of the mean; the error that fast mode is held to
		margin    = 3    // standard errors
		// A few rounds may agree by chance, so the margin is wider for a small count. It is doubled at this count.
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
