package reports

import (
	"slices"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
)

// This file chooses the results that the sections on all kernels show.

// covers reports whether any of the studies is scored on a kernel.
func covers(chosen []study, kernel string) bool {
	return slices.ContainsFunc(chosen, func(st study) bool { return slices.Contains(st.kernels, kernel) })
}

// workloads runs every case and variant of the studies' kernels at the papers'
// sizes. It leaves out peak, whose loops are the limits themselves, and the codecs,
// which are near no limit and would have to be executed in full on each machine.
func (s *section) workloads(chosen []study) (results []*kernels.Result) {
	leftOut := []string{"peak", "gzip", "jpeg2000", "mpeg2"}
	for _, entry := range bench.Catalogue {
		name := entry.Kernel.Name
		if !slices.Contains(leftOut, name) && covers(chosen, name) {
			results = append(results, s.standard(entry)...)
		}
	}
	return results
}

// problemName is a result's kernel and case.
func problemName(r *kernels.Result) string {
	return strings.TrimSpace(r.Experiment.Kernel.Name + " " + r.Experiment.Case())
}

// fastest keeps the best variant of each kernel and case.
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
