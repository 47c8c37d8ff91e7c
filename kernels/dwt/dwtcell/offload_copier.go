package dwtcell

// A copier moves one band of a column group to other rows of main memory, by
// way of the local store. It can do so in whole batches, or a little at each
// step of a sweep.
type copier struct {
	*columnPass
	from, to arrangement
	first    int // the coordinate of the band's first row
	count    int // of the band's rows

	// Rows go in order. These count the ones whose get has been issued, whose
	// get is complete, whose put has been issued, and whose put is complete:
	// landed <= sent <= arrived <= fetched <= landed + batch.
	fetched, arrived, sent, landed int
}

const (
	// copyPace is the rows that a copier moves in a step of a sweep. One of a
	// step's two rows is of its band, so it takes half of the sweep.
	copyPace = 2
	// During a sweep, a copier waits for its commands this many times per batch.
	waitsPerBatch = 4
)

func (p *columnPass) newCopier(parity int, from, to arrangement) copier {
	band := p.rows.band(parity)
	return copier{columnPass: p, from: from, to: to, first: 2*band.lo + parity, count: band.len()}
}

// complete returns once the first n rows have landed.
func (c *copier) complete(n int) {
	for c.landed < min(n, c.count) {
		c.getUpTo(c.count)
		c.awaitGets()
		c.putUpTo(c.count)
		c.awaitPuts()
	}
}

// beginStep fetches a step's rows, if they are among the first n.
func (c *copier) beginStep(n int) { c.getUpTo(min(c.fetched+copyPace, n)) }

// endStep sends on a step's rows, if any have arrived.
func (c *copier) endStep() {
	if c.fetched-c.arrived >= c.batch/waitsPerBatch {
		c.awaitGets()
	}
	if c.sent-c.landed >= c.batch/waitsPerBatch {
		c.awaitPuts()
	}
	c.putUpTo(c.sent + copyPace)
}

func (c *copier) getUpTo(n int) {
	for c.fetched < min(n, c.count, c.landed+c.batch) {
		c.get(c.transit, c.fetched, c.from, c.first+2*c.fetched)
		c.fetched++
	}
}

func (c *copier) putUpTo(n int) {
	for c.sent < min(n, c.arrived) {
		row, ea := c.locate(c.transit, c.sent, c.to, c.first+2*c.sent)
		c.Put(row.LS, ea, c.width, copyPutTag)
		c.sent++
	}
}

func (c *copier) awaitGets() {
	c.Wait(copyGetTag)
	c.arrived = c.fetched
}

func (c *copier) awaitPuts() {
	c.Wait(copyPutTag)
	c.landed = c.sent
}
