package kerneltest

import (
	"slices"
	"testing"

	"github.com/cellbench/cellbench/kernels"
)

// Without checks a kernel's key of that name on one experiment. For each fitted
// code shape, having lists the variants that have it. Leaving the shape out
// must change their time and no other variant's, and every output must verify.
func Without(t *testing.T, k *kernels.Kernel, keys string, having map[string][]string) {
	t.Helper()
	key := k.Keys[slices.IndexFunc(k.Keys, func(key kernels.Key) bool { return key.Name == "without" })]
	for _, variant := range k.Variants {
		name := keys + "/variant=" + variant
		with := Run(t, k, name, kernels.Options{}).Seconds
		for _, shape := range key.Values {
			without := Run(t, k, name+"/without="+shape, kernels.Options{}).Seconds
			if has := slices.Contains(having[shape], variant); has == (with == without) {
				t.Errorf("%s takes %g s, and %g s without %s; has it: %t", name, with, without, shape, has)
			}
		}
	}
}
