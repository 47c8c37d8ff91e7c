package reports

import (
	"slices"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
)

// This file chooses the results for the sections that span all the kernels: the rooflines and the what-ifs.

// runWorkloads runs the benchmarked cases and variants of the chosen studies' kernels, at their default sizes. It
// leaves out the kernel peak, which only measures the machine's limits. It also leaves out the codecs, which come near
// neither the peak rate nor the memory's bandwidth, and which would have to be simulated in full on each machine.
func runWorkloads(s *source, chosen []study) (results []*kernels.Result) {
	leftOut := []string{"peak", "gzip", "jpeg2000", "mpeg2"}
	for _, entry := range bench.Catalogue {
		name := entry.Kernel.Name
		if !slices.Contains(leftOut, name) && covers(chosen, name) {
			results = append(results, s.standard(entry)...)
		}
	}
	return results
}

// problemName returns a result's kernel and case, as in "gemm atb".
func problemName(r *kernels.Result) string {
	return strings.TrimSpace(r.Experiment.Kernel.Name + " " + r.Experiment.Case())
}

// fastest returns the fastest result for each kernel and case, in order of first appearance.
func fastest(results []*kernels.Result) (best []*kernels.Result) {
	for _, r := range results {
		i := slices.IndexFunc(best, func(b *kernels.Result) bool { return problemName(b) == problemName(r) })
		if i < 0 {
			best = append(best, r)
		} else if r.Seconds < best[i].Seconds {
			best[i] = r
		}
	}
	return best
}
