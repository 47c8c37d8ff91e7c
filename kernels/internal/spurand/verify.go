package spurand

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/rng"
)

// MaxReplay is the most variates that a check draws again in plain Go, which
// takes a second or so.
const MaxReplay = 1 << 25

// SingleError is the relative error that is allowed to a path worked out in single precision.
const SingleError = 1e-6

// A Check is what is known about a quantity that a simulation estimates.
type Check struct {
	Name     string
	Exact    rng.Expectation
	Largest  float64 // of its values, which are zero or more
	Rounding float64 // the most that single precision may move its mean
}

// Against compares an estimate with the exact mean. By Bernstein's inequality, a
// right one fails less than once in ten million, however few its paths.
func (c Check) Against(got rng.Estimate, paths int) error {
	const ( // the inequality's factors for that probability
		perStandardError = 6
		perRange         = 12
	)
	n := float64(paths)
	standardError := c.Exact.Deviation / math.Sqrt(n)
	ofVariance := perStandardError * standardError
	ofRange := perRange * c.Largest / n // which matters when the paths are few
	allowed := ofVariance + ofRange + c.Rounding
	if !(math.Abs(got.Mean-c.Exact.Mean) <= allowed) { // so that a NaN fails
		return fmt.Errorf("%s is %.7g, and should be within %.2g of %.7g", c.Name, got.Mean, allowed, c.Exact.Mean)
	}
	return nil
}

// Replayed compares an estimate with that of the same paths in double precision.
// Rounding may also change a decision, and so the whole value of a few paths:
// changed bounds the sum of those changes.
func (c Check) Replayed(got, want rng.Estimate, paths int, changed float64) error {
	allowed := c.Rounding + changed/float64(paths)
	const ofSquares = 1e-3 // the relative error of a standard error, whose squares are partly summed as singles
	meansAgree := math.Abs(got.Mean-want.Mean) <= allowed
	errorsAgree := math.Abs(got.StandardError-want.StandardError) <= allowed+ofSquares*want.StandardError
	hasError := paths != 1
	if !meansAgree || (hasError && !errorsAgree) {
		return fmt.Errorf("%s is %.7g ± %.4g, but the same paths in plain Go give %.7g ± %.4g",
			c.Name, got.Mean, got.StandardError, want.Mean, want.StandardError)
	}
	return nil
}
