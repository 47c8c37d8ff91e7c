package reports

import (
	"math"

	"github.com/cellbench/cellbench/data"
)

// A Score summarises the relative errors of some comparisons, without regard to their signs.
type Score struct {
	Count       int
	Agreeing    int     // how many of them agree; see [Comparison.Agrees]
	Mean, Worst float64 // as fractions; NaN if any comparison is with a lower bound, or if Count is 0
}

// ScoreOf returns the score of the comparisons that have the given role.
func ScoreOf(comparisons []Comparison, role data.Role) Score {
	return scoreWhere(comparisons, func(c Comparison) bool { return c.Role == role })
}

// scoreAgainstModel returns the score of the comparisons whose error counts against the model; see
// [data.Role.Scored].
func scoreAgainstModel(comparisons []Comparison) Score {
	return scoreWhere(comparisons, func(c Comparison) bool { return c.Role.Scored() })
}

// scoreWhere returns the score of the comparisons for which include returns true.
func scoreWhere(comparisons []Comparison, include func(Comparison) bool) Score {
	var s Score
	var totalError float64
	for _, c := range comparisons {
		if !include(c) {
			continue
		}
		s.Count++
		if c.Agrees() {
			s.Agreeing++
		}
		miss := math.Abs(c.Miss())
		totalError += miss
		s.Worst = max(s.Worst, miss)
	}
	if s.Count == 0 {
		return Score{Mean: math.NaN(), Worst: math.NaN()}
	}
	s.Mean = totalError / float64(s.Count)
	return s
}
