//go:build mklrng || mkloption || mklcdo

package main

/*
#include <mkl_service.h>
*/
import "C"

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/rng"
)

// mklVersion returns the version of Intel's Math Kernel Library, and the code path that it chose for this processor.
func mklVersion() string {
	var v C.MKLVersion
	C.mkl_get_version(&v)
	return fmt.Sprintf("MKL %d.%d, for %s", v.MajorVersion, v.UpdateVersion, C.GoString(v.Processor))
}

// agreeByChance returns an error if two Monte Carlo estimates differ by more than chance explains. The estimates must
// come from independent samples of equal size, so that both have the standard error of ours.
func agreeByChance(ours rng.Estimate, theirs float64) error {
	errorOfDifference := math.Sqrt2 * ours.StandardError
	const deviations = 6
	if !(math.Abs(ours.Mean-theirs) <= deviations*errorOfDifference) {
		return fmt.Errorf("the mean is %g ± %g here and %g in the peer", ours.Mean, ours.StandardError, theirs)
	}
	return nil
}
