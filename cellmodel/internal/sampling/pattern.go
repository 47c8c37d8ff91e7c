package sampling

// A pattern is a class of similar segments, with statistics of how long they wait for DMA. Waits are in cycles. The
// package's documentation defines segment, window, fast-forward and epoch.
type pattern struct {
	key uint64 // the [segment.key] that its segments share
	// next is the pattern that last followed this one, or nil. It saves a look-up in the map.
	next *pattern

	// known says that a segment with this pattern has been simulated.
	known bool
	// mean is the wait that a fast-forward charges. Until a window measures it, it is the first segment's wait.
	mean float64
	// weight is the number of segments behind mean, with those of earlier windows discounted.
	weight float64
	// meanWindow and meanEpoch number the window and the epoch in which mean was last measured. Both are 0 until then.
	meanWindow, meanEpoch int
	// charged counts the segments that fast-forwards have estimated since mean was last measured.
	charged float64

	// waited is the total wait of the pattern's segments in the window numbered countWindow, and count is their number.
	waited, count int64
	countWindow   int
}

// patterns finds an SPE's patterns by their keys.
type patterns struct {
	all    map[uint64]*pattern
	latest *pattern // the pattern of the latest segment; never nil
}

// maxPatterns bounds the memory of an SPE whose segments never recur.
const maxPatterns = 1 << 14

func newPatterns() patterns { return patterns{all: map[uint64]*pattern{}, latest: new(pattern)} }

// advance sets latest to the pattern with the given key.
func (ps *patterns) advance(key uint64) {
	p := ps.latest.next
	if p == nil || p.key != key {
		p = ps.find(key)
		ps.latest.next = p
	}
	ps.latest = p
}

// find returns the pattern with the given key, and creates it if it is new. A full table is emptied first.
func (ps *patterns) find(key uint64) *pattern {
	p := ps.all[key]
	if p == nil {
		if len(ps.all) == maxPatterns {
			clear(ps.all)
		}
		p = &pattern{key: key}
		ps.all[key] = p
	}
	return p
}

// adopt updates the mean from the window that is closing.
//
// If continues is true, the previous window also measured the pattern, and the fast-forward between the two windows
// was neither disturbed nor cut short. The old mean then keeps some weight. The wait is assumed to have changed
// steadily between the windows, and owed is the cycles by which the segments of that fast-forward were undercharged.
// It is negative if they were overcharged, and 0 unless continues is true.
func (p *pattern) adopt(epoch int, continues bool) (owed float64) {
	// The old mean keeps this share of its weight. It is a choice: with a larger share the mean is less noisy, but
	// slower to follow a trend.
	const discount = 0.5
	var earlier float64 // the weight of the old mean, after the discount
	if continues {
		earlier = discount * p.weight
		newMean := float64(p.waited) / float64(p.count)
		owed = p.charged * (newMean - p.mean) / 2 // on average, a segment saw half of the change
	}
	p.weight = earlier + float64(p.count)
	p.mean = (earlier*p.mean + float64(p.waited)) / p.weight
	p.known = true
	p.meanWindow = p.countWindow
	p.meanEpoch = epoch
	p.charged = 0
	return owed
}
