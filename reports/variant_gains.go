package reports

import (
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// variantGains compares the three variants of a codec: `reference`, `simd` and `unrolled`.
type variantGains struct {
	SIMD, Unrolled                  float64 // the speed-ups over `reference`
	ReferenceBranch, UnrolledBranch float64 // the fractions of the cycles that are lost to branches
}

// findVariantGains runs the named experiment in each of the three variants. The name must not set the variant.
func findVariantGains(s *source, name string) variantGains {
	reference := s.Run("%s/variant=reference", name)
	simd := s.Run("%s/variant=simd", name)
	unrolled := s.Run("%s/variant=unrolled", name)
	return variantGains{
		SIMD:            reference.Seconds / simd.Seconds,
		Unrolled:        reference.Seconds / unrolled.Seconds,
		ReferenceBranch: share(reference, trace.Branch),
		UnrolledBranch:  share(unrolled, trace.Branch),
	}
}
