package sampling

// A pattern is a kind of segment, with what is known of its wait in cycles.
type pattern struct {
	key uint64
	// next is the pattern that last followed this one, which saves a look-up.
	next *pattern

	// known says that one of its segments has been simulated. Until a window
	// measures it, mean is that segment's wait.
	known bool
	mean  float64
	// weight is the number of segments behind mean, with those of earlier windows discounted.
	weight float64
	// meanWindow and meanEpoch number the window and the epoch in which mean was last measured.
	meanWindow, meanEpoch int
	// charged counts the segments that have been charged mean since then.
	charged float64

	// waited and count add up its segments in the window numbered countWindow.
	waited, count int64
	countWindow   int
}

// patterns finds an SPE's patterns by their keys.
type patterns struct {
	all    map[uint64]*pattern
	latest *pattern // that of the latest segment; never nil
}

// maxPatterns bounds the memory of an SPE whose segments never recur.
const maxPatterns = 1 << 14

func newPatterns() patterns { return patterns{all: map[uint64]*pattern{}, latest: new(pattern)} }

// advance makes the pattern with a key the latest.
func (ps *patterns) advance(key uint64) {
	p := ps.latest.next
	if p == nil || p.key != key {
		p = ps.find(key)
		ps.latest.next = p
	}
	ps.latest = p
}

// find returns the pattern with a key, and makes it if it is new.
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
// Continues says that the window before also measured the pattern, and that nothing was cut short between the two.
// The old mean then keeps some weight. The wait is taken to have changed steadily from one window to the other, and
// the result is the cycles by which the segments between them were undercharged.
func (p *pattern) adopt(epoch int, continues bool) (owed float64) {
	const discount = 0.5 // on the weight of the old mean
	var earlier float64  // the weight of the old mean
	if continues {
		earlier = discount * p.weight
		newMean := float64(p.waited) / float64(p.count)
		owed = p.charged * (newMean - p.mean) / 2
	}
	p.weight = earlier + float64(p.count)
	p.mean = (earlier*p.mean + float64(p.waited)) / p.weight
	p.known = true
	p.meanWindow = p.countWindow
	p.meanEpoch = epoch
	p.charged = 0
	return owed
}
