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

// mklVersion also names the code that MKL has chosen for this processor.
func mklVersion() string {
	var v C.MKLVersion
	C.mkl_get_version(&v)
	return fmt.Sprintf("MKL %d.%d, for %s", v.MajorVersion, v.UpdateVersion, C.GoString(v.Processor))
}

// agreeByChance compares estimates from different paths, as many on each side.
func agreeByChance(ours rng.Estimate, theirs float64) error {
	errorOfDifference := math.Sqrt2 * ours.StandardError
	const deviations = 6
	if !(math.Abs(ours.Mean-theirs) <= deviations*errorOfDifference) {
		return fmt.Errorf("the mean is %g ± %g here and %g in the peer", ours.Mean, ours.StandardError, theirs)
	}
	return nil
}
