package bench

import (
	"flag"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

var verify = flag.Bool("verify", false, "run the long tests, which take minutes")

// TestVerify is the conformance suite at the papers' sizes.
func TestVerify(t *testing.T) {
	const tooLong = 1e10 // instructions
	if !*verify {
		t.Skip("takes minutes; run make verify")
	}
	eachStandard(t, func(t *testing.T, entry Entry, e kernels.Experiment) {
		keys := e.FullName().Parts.String()
		if kerneltest.Fast(t, e.Kernel, keys).Instructions > tooLong {
			keys = smallKeys(entry, e)
		}
		exact := kerneltest.Check(t, e.Kernel, keys)
		fast := kerneltest.Fast(t, e.Kernel, keys)
		t.Logf("%v: %.3g instructions; fast mode is off by %+.2f%%",
			exact.Experiment, float64(exact.Instructions), 100*(fast.Seconds/exact.Seconds-1))
	})
}

// TestVerifyTranslation holds translated code to the interpreter on every kernel
// and variant, at sizes that the interpreter can finish.
func TestVerifyTranslation(t *testing.T) {
	if !*verify {
		t.Skip("takes a minute; run make verify")
	}
	eachStandard(t, func(t *testing.T, entry Entry, e kernels.Experiment) {
		result := kerneltest.Run(t, e.Kernel, smallKeys(entry, e), kernels.Options{})
		kerneltest.Interpreted(t, result)
	})
}

// eachStandard runs check on every standard experiment of the catalogue, in parallel subtests.
func eachStandard(t *testing.T, check func(*testing.T, Entry, kernels.Experiment)) {
	for _, entry := range Catalogue {
		experiments, err := entry.Standard()
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range experiments {
			t.Run(ShortName(e), func(t *testing.T) {
				t.Parallel()
				check(t, entry, e)
			})
		}
	}
}

// smallKeys are an experiment's keys, at the entry's small size.
func smallKeys(entry Entry, e kernels.Experiment) string {
	return e.FullName().With(kernels.SplitParts(entry.Small)...).Parts.String()
}
