package covariance

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// KendallPlain computes what [Kendall] does, directly from the definition. It is the reference implementation.
func KendallPlain(x gemm.Matrix) gemm.Matrix {
	return symmetric(gemm.New(x.Cols, x.Cols), func(i, j int) float64 {
		a := x.Col(i)
		b := x.Col(j)
		sum := 0
		for k := range a {
			for l := range k {
				sum += sign(a[k], a[l]) * sign(b[k], b[l])
			}
		}
		return 2 * float64(sum) // each pair of samples counts in both orders
	})
}

// sign returns the sign of x-y, or 0 if either is NaN.
func sign(x, y float64) int { return boolean.OneIf(x > y) - boolean.OneIf(x < y) }

// Kendall returns the matrix c that R's cov(x, method = "kendall") gives. The columns
// of x are items, and its rows are samples. c[i,j] is the sum, over all ordered pairs
// of samples k and l, of sign(x[k,i]-x[l,i])·sign(x[k,j]-x[l,j]). A tie adds nothing,
// and the sum is not normalised. If no sample is missing (NaN), Kendall's τ-b is
// c[i,j]/√(c[i,i]·c[j,j]).
//
// It takes time n log n for each pair of items, on up to threads threads (one per
// core when threads <= 0).
func Kendall(x gemm.Matrix, threads int) gemm.Matrix {
	// grain is the least work, in samples times pairs of items, that is worth a thread. It is a choice, between idle
	// cores and the cost of waking them.
	const grain = 1 << 12
	pairs := x.Cols * x.Cols / 2 // the pairs of items, roughly
	threads = parallel.Threads(threads, x.Rows*pairs, grain)
	items := make([]ranking, x.Cols)
	c := gemm.New(x.Cols, x.Cols)
	parallel.For(threads, x.Cols, x, func(x gemm.Matrix, _, j int) {
		items[j] = rank(x.Col(j))
	})
	// Fill the upper triangle, and then mirror it. Each pair of samples counts in both orders.
	parallel.For(threads, x.Cols, c, func(c gemm.Matrix, _, j int) {
		seen := newRankSet(x.Rows)
		for i := range j {
			sum := concordance(items[j], items[i], seen)
			c.Set(i, j, 2*float64(sum))
		}
		c.Set(j, j, 2*float64(items[j].untiedPairs)) // an item agrees with itself on every untied pair
	})
	return symmetric(c, c.At)
}

// A ranking holds the sorted order of one item's samples.
type ranking struct {
	order       []int32 // the indices of the samples that are not NaN, in ascending order of value
	places      []place // each sample's place in order
	hasTies     bool    // some samples are equal
	untiedPairs int     // the number of pairs of samples that differ
}

// A place locates a sample in ranking.order. A NaN has the zero place.
type place struct {
	at         int32 // the sample's position
	first, end int32 // the samples with its value have the positions from first to end-1
}

func (p place) missing() bool { return p.end == 0 }

// rank sorts an item's samples.
func rank(x []float64) ranking {
	// Sort the values together with their indices. Sorting indices alone would read a long column in random order.
	type sample struct {
		value float64
		index int32
	}
	sorted := make([]sample, 0, len(x))
	for k, v := range x {
		if !math.IsNaN(v) {
			sorted = append(sorted, sample{value: v, index: int32(k)})
		}
	}
	slices.SortFunc(sorted, func(a, b sample) int { return sign(a.value, b.value) })
	r := ranking{order: make([]int32, len(sorted)), places: make([]place, len(x))}
	for first := 0; first < len(sorted); {
		end := first + 1
		for end < len(sorted) && sorted[end].value == sorted[first].value {
			r.hasTies = true
			end++
		}
		r.untiedPairs += first * (end - first) // each of these equal samples differs from every smaller one
		for at := first; at < end; at++ {
			index := sorted[at].index
			r.order[at] = index
			r.places[index] = place{at: int32(at), first: int32(first), end: int32(end)}
		}
		first = end
	}
	return r
}

// concordance returns the number of pairs of samples that x and y put in the same order, minus the number that they
// put in opposite orders. It visits the samples in x's order. For each sample, it counts the earlier samples that y
// puts below it and above it. seen is scratch space, for the positions in y's order of those earlier samples.
func concordance(x, y ranking, seen *rankSet) (sum int) {
	seen.clear()
	earlier := 0 // the size of seen
	for first := 0; first < len(x.order); {
		end := first + 1
		if x.hasTies {
			end = int(x.places[x.order[first]].end)
		}
		// A pair that is tied in x adds nothing, so count for all the equal samples before adding any of them to seen.
		equals := x.order[first:end]
		for _, k := range equals {
			p := y.places[k]
			if p.missing() {
				continue
			}
			below := seen.below(p.first)
			notAbove := below
			if p.end-p.first > 1 { // other samples have the same value in y
				notAbove = seen.below(p.end)
			}
			above := earlier - notAbove
			sum += below - above
		}
		for _, k := range equals {
			p := y.places[k]
			if !p.missing() {
				seen.add(p.at)
				earlier++
			}
		}
		first = end
	}
	return sum
}
