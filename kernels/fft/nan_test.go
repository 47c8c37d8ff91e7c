package fft

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
)

// Every output depends on every input, so one that is not finite must show in them
// all. It must leave nothing behind in the plan.
func TestWhatIsNotFiniteReachesEveryOutput(t *testing.T) {
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	finite := func(x complex64) bool { return !cmplx.IsNaN(complex128(x)) && !cmplx.IsInf(complex128(x)) }
	for _, n := range []int{1, 2, 15, 64, 360, 4096} {
		for name, plan := range implementations(t, n) {
			for _, transform := range []func(dst, src []complex64) error{plan.Forward, plan.Inverse} {
				for _, bad := range []complex64{complex(nan, 0), complex(0, nan), complex(infinity, 0)} {
					src, dst := make([]complex64, n), make([]complex64, n)
					src[n/3] = bad
					err := transform(dst, src)
					if err != nil || slices.ContainsFunc(dst, finite) {
						t.Errorf("%s, %d points: %v leaves an output finite (error %v)", name, n, bad, err)
					}
					clear(src)
					err = transform(dst, src)
					if err != nil || !slices.Equal(dst, src) {
						t.Errorf("%s, %d points: after %v, zeros do not give zeros (error %v)", name, n, bad, err)
					}
				}
			}
		}
	}
}
