package covariance

import "math/bits"

const (
	wordBits = 64
	fanOut   = 8 // the children of a node; the unrolled loop in add assumes this number
)

// A rankSet is a set of positions that can count, in logarithmic time, its members below a given position. It has a
// bit for each position, and a tree of counts whose leaves are the words of those bits.
type rankSet struct {
	words  []uint64
	levels [][]node // from the words' parents to the root
}

// A node holds, for each of its children, the number of members under the children to the left of that child.
type node [fanOut]int32

// newRankSet returns an empty set, for the positions from 0 to n inclusive.
func newRankSet(n int) *rankSet {
	lastWord := n / wordBits
	s := &rankSet{words: make([]uint64, lastWord+1)}
	for lastChild := lastWord; lastChild > 0; lastChild /= fanOut {
		s.levels = append(s.levels, make([]node, lastChild/fanOut+1))
	}
	return s
}

func (s *rankSet) clear() {
	clear(s.words)
	for _, level := range s.levels {
		clear(level)
	}
}

// increments[child] is what a new member under that child adds to a node: 1 for every later child.
var increments = func() (table [fanOut]node) {
	for child := range table {
		for later := child + 1; later < fanOut; later++ {
			table[child][later] = 1
		}
	}
	return table
}()

// add makes a position a member. It must not be one already, or the tree would count it twice.
func (s *rankSet) add(position int32) {
	child := uint32(position) / wordBits // the index of a word, and then of its ancestor in each level
	bit := uint32(position) % wordBits
	s.words[child] |= 1 << bit
	for _, level := range s.levels {
		counts := &level[child/fanOut]
		step := &increments[child%fanOut]
		// The loop over the counts is unrolled by hand, since the compiler would not do so. counts[0] is always
		// zero.
		counts[1] += step[1]
		counts[2] += step[2]
		counts[3] += step[3]
		counts[4] += step[4]
		counts[5] += step[5]
		counts[6] += step[6]
		counts[7] += step[7]
		child /= fanOut
	}
}

// below counts the members that are less than a position.
func (s *rankSet) below(position int32) int {
	child := uint32(position) / wordBits
	bit := uint32(position) % wordBits
	lowerBits := (uint64(1) << bit) - 1
	n := bits.OnesCount64(s.words[child] & lowerBits)
	for _, level := range s.levels {
		n += int(level[child/fanOut][child%fanOut])
		child /= fanOut
	}
	return n
}
