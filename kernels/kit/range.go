package kit

import (
	"fmt"
	"math"
)

// CheckRange returns an error if data could overflow or underflow in the SPU's single precision. The SPU has no
// denormals, so very small data would lose digits.
//
// The parameter what names the data in the error message. peak is tested for underflow: it is the largest magnitude in
// the data, or in a result if that could be smaller. bound is tested for overflow: it is an upper limit on the
// magnitude of every value that is computed from the data.
func CheckRange(what string, peak, bound float64) error {
	// All 24 bits of a value this large lie above the smallest normal number, 2⁻¹²⁶. The margin is a choice.
	const leastPeak = 0x1p-100
	switch {
	case bound > math.MaxFloat32:
		return fmt.Errorf("%s could overflow single precision; scale it down", what)
	case peak > 0 && peak < leastPeak:
		return fmt.Errorf("%s could underflow single precision; scale it up", what)
	}
	return nil
}
