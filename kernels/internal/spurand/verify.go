package spurand

import (
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/rng"
)

// MaxReplay is the largest number of variates for which a kernel's Verify repeats the simulation in plain Go, for
// [Check.Replayed]. That many take about a second.
const MaxReplay = 1 << 25

// SingleError is the relative error that is allowed in the value of one path, computed in single precision.
const SingleError = 1e-6

// A Check holds the known properties of a quantity, against which a simulation's estimate of its mean is verified.
type Check struct {
	Name     string          // what error messages call the quantity
	Exact    rng.Expectation // the true mean and standard deviation
	Largest  float64         // an upper bound on the quantity, which is never negative
	Rounding float64         // an upper bound on the error in the mean that single precision causes
}

// Against returns an error if got, an estimate from the given number of paths, is too far from the exact mean. By
// Bernstein's inequality, a correct estimate fails less than once in ten million, however few the paths.
func (c Check) Against(got rng.Estimate, paths int) error {
	// For a probability of failure p, the inequality's factors are √(2L) and 2L/3, where L = ln(2/p). With p = 10⁻⁷
	// they are 5.8 and 11.2, which these constants round up.
	const (
		perStandardError = 6
		perRange         = 12
	)
	n := float64(paths)
	standardError := c.Exact.Deviation / math.Sqrt(n)
	varianceTerm := perStandardError * standardError
	rangeTerm := perRange * c.Largest / n // this term matters only when the paths are few
	allowed := varianceTerm + rangeTerm + c.Rounding
	agrees := math.Abs(got.Mean-c.Exact.Mean) <= allowed // false for a NaN
	if !agrees {
		return fmt.Errorf("%s is %.7g, and should be within %.2g of %.7g", c.Name, got.Mean, allowed, c.Exact.Mean)
	}
	return nil
}

// Replayed returns an error if got differs too much from want, the estimate from the same paths in double
// precision. Rounding can flip a comparison, and so change the value of a few paths entirely. changed is an upper
// bound on the sum of those changes over all the paths.
func (c Check) Replayed(got, want rng.Estimate, paths int, changed float64) error {
	allowed := c.Rounding + changed/float64(paths)
	meansAgree := math.Abs(got.Mean-want.Mean) <= allowed
	// The standard error may be off by this fraction as well, because the squares from which it is found are partly
	// summed in single precision.
	const squaresTolerance = 1e-3
	allowedInStandardError := allowed + squaresTolerance*want.StandardError
	standardErrorsAgree := math.Abs(got.StandardError-want.StandardError) <= allowedInStandardError
	hasStandardError := paths != 1 // a single path has no standard error
	if !meansAgree || (hasStandardError && !standardErrorsAgree) {
		return fmt.Errorf("%s is %.7g ± %.4g, but the same paths in plain Go give %.7g ± %.4g",
			c.Name, got.Mean, got.StandardError, want.Mean, want.StandardError)
	}
	return nil
}

// Replay verifies got, the estimates from e's run of simulation s, against plain Go. compare must run a simulation
// in plain Go, and compare the results with the estimates that it is given. tuned must run the host's variant "tuned".
//
// If e is a long run of that variant, plain Go would take far longer than the run did. Replay then checks instead that
// the variant reproduces got exactly, and that it agrees with plain Go on a shorter simulation.
func Replay(e kernels.Experiment, s rng.Simulation, got []rng.Estimate,
	tuned func(rng.Simulation) []rng.Estimate, compare func([]rng.Estimate, rng.Simulation) error) error {
	shorter := s.Shortened()
	tunedOnHost := e.OnHost() && e.Variant() == "tuned"
	if !tunedOnHost || shorter == s {
		return compare(got, s)
	}
	again := tuned(s)
	if !slices.Equal(again, got) {
		return fmt.Errorf("the estimates are %v, but the same paths again give %v", got, again)
	}
	return compare(tuned(shorter), shorter)
}
