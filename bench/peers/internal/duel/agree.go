package duel

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/rng"
)

// Agree returns an error for the first index at which ours and theirs differ by more than tolerance. A NaN counts as a
// difference.
func Agree[T uint8 | uint16 | uint32 | int32 | float32 | float64](ours, theirs []T, tolerance float64) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("we have %d elements and the peer has %d", len(ours), len(theirs))
	}
	for i := range ours {
		if !within(float64(ours[i]), float64(theirs[i]), tolerance) {
			return fmt.Errorf("element %d is %v here and %v in the peer, more than %.3g apart",
				i, ours[i], theirs[i], tolerance)
		}
	}
	return nil
}

// within reports whether a and b differ by at most tolerance. It is false if any of the three is NaN.
func within(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

// AgreeUpToSign is like [Agree], but also accepts the negative of theirs. It is for eigenvectors, which may point
// either way.
func AgreeUpToSign(ours, theirs []float64, tolerance float64) error {
	negated := make([]float64, len(theirs))
	for i, v := range theirs {
		negated[i] = -v
	}
	if Agree(ours, negated, tolerance) == nil {
		return nil
	}
	return Agree(ours, theirs, tolerance)
}

// AgreeByChance returns an error if two Monte Carlo estimates differ by more than chance explains. The estimates must
// come from independent samples of equal size, so that their standard errors should be nearly equal. The smaller one
// sets the tolerance, because a wild value in a sample raises the standard error as much as it moves the mean.
func AgreeByChance(ours, theirs rng.Estimate) error {
	errorOfDifference := math.Sqrt2 * min(ours.StandardError, theirs.StandardError)
	const deviations = 6 // a normal variate strays this far about twice in a billion draws
	if !within(ours.Mean, theirs.Mean, deviations*errorOfDifference) {
		return fmt.Errorf("the mean is %g ± %g here and %g ± %g in the peer",
			ours.Mean, ours.StandardError, theirs.Mean, theirs.StandardError)
	}
	return nil
}
