package covariance

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// KendallPlain is the twin of Kendall, by the definition.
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
		return 2 * float64(sum)
	})
}

// sign is that of x-y, or 0 for a NaN. This form compiles without branches.
func sign(x, y float64) int {
	var above, below int
	if x > y {
		above = 1
	}
	if x < y {
		below = 1
	}
	return above - below
}

// Kendall returns cov(x, method = "kendall"): for two items, the sum over all
// ordered pairs of samples of the product of the signs of their differences. A tie
// adds nothing, and nothing divides the sum; Kendall's τ-b is c[i,j]/√(c[i,i]·c[j,j]).
//
// It takes time n log n for each pair of items, on up to threads threads (one per
// core when threads <= 0).
func Kendall(x gemm.Matrix, threads int) gemm.Matrix {
	const grain = 1 << 12 // samples of a pair that repay a thread
	pairs := x.Cols * x.Cols / 2
	threads = parallel.Threads(threads, x.Rows*pairs, grain)
	items := make([]ranking, x.Cols)
	c := gemm.New(x.Cols, x.Cols)
	parallel.For(threads, x.Cols, x, func(x gemm.Matrix, _, j int) { items[j] = rank(x.Col(j)) })
	parallel.For(threads, x.Cols, c, func(c gemm.Matrix, _, j int) {
		seen := newRankSet(x.Rows)
		for i := range j {
			c.Set(i, j, 2*float64(concordance(items[j], items[i], seen)))
		}
		c.Set(j, j, 2*float64(items[j].untied))
	})
	return symmetric(c, c.At)
}

// A ranking is an item's samples, sorted.
type ranking struct {
	order  []int32 // the samples that are not NaN, from the least
	places []place // by sample
	tied   bool    // some samples are equal
	untied int     // the pairs of samples that are not
}

// A place is a sample's position in the order, among equals at [first, end). That
// of a NaN is zero.
type place struct{ at, first, end int32 }

func (p place) missing() bool { return p.end == 0 }

func rank(x []float64) ranking {
	// The values move with their indices, so a long column is read in order.
	type sample struct {
		value float64
		index int32
	}
	sorted := make([]sample, 0, len(x))
	for k, v := range x {
		if !math.IsNaN(v) {
			sorted = append(sorted, sample{v, int32(k)})
		}
	}
	slices.SortFunc(sorted, func(a, b sample) int { return sign(a.value, b.value) })
	r := ranking{order: make([]int32, len(sorted)), places: make([]place, len(x))}
	for first := 0; first < len(sorted); {
		end := first + 1
		for end < len(sorted) && sorted[end].value == sorted[first].value {
			r.tied = true
			end++
		}
		r.untied += first * (end - first)
		for at := first; at < end; at++ {
			r.order[at] = sorted[at].index
			r.places[r.order[at]] = place{int32(at), int32(first), int32(end)}
		}
		first = end
	}
	return r
}

// concordance is the pairs of samples that two items order alike, less those
// that they order oppositely. It visits the samples in x's order, and counts
// the earlier ones that y puts below and above each.
func concordance(x, y ranking, seen *rankSet) (sum int) {
	seen.clear()
	earlier := 0 // the size of seen
	for first := 0; first < len(x.order); {
		equals := x.order[first : first+1]
		if x.tied {
			equals = x.order[first:x.places[equals[0]].end]
		}
		for _, k := range equals {
			p := y.places[k]
			if p.missing() {
				continue
			}
			below := seen.below(p.first)
			notAbove := below
			if p.end-p.first > 1 {
				notAbove = seen.below(p.end)
			}
			above := earlier - notAbove
			sum += below - above
		}
		for _, k := range equals {
			if p := y.places[k]; !p.missing() {
				seen.add(p.at)
				earlier++
			}
		}
		first += len(equals)
	}
	return sum
}

// A rankSet is a set of positions: a bit for each, under a tree of counts with
// eight children to a node. A node holds how many lie below each child.
type rankSet struct {
	words  []uint64
	levels [][][8]int32 // from the words' parents to the root
}

func newRankSet(n int) *rankSet {
	s := &rankSet{words: make([]uint64, n/64+1)}
	for last := n / 64; last > 0; last /= 8 {
		s.levels = append(s.levels, make([][8]int32, last/8+1))
	}
	return s
}

func (s *rankSet) clear() {
	clear(s.words)
	for _, level := range s.levels {
		clear(level)
	}
}

// later has a one for each child after a given one.
var later = func() (table [8][8]int32) {
	for child := range table {
		for next := child + 1; next < 8; next++ {
			table[child][next] = 1
		}
	}
	return table
}()

func (s *rankSet) add(position int32) {
	i := uint32(position) / 64
	s.words[i] |= 1 << (position & 63)
	for _, level := range s.levels {
		node, step := &level[i/8], &later[i%8]
		node[1] += step[1]
		node[2] += step[2]
		node[3] += step[3]
		node[4] += step[4]
		node[5] += step[5]
		node[6] += step[6]
		node[7] += step[7]
		i /= 8
	}
}

// below counts the members that are less than a position.
func (s *rankSet) below(position int32) int {
	i := uint32(position) / 64
	lowerBits := uint64(1)<<(position&63) - 1
	n := bits.OnesCount64(s.words[i] & lowerBits)
	for _, level := range s.levels {
		n += int(level[i/8][i%8])
		i /= 8
	}
	return n
}
