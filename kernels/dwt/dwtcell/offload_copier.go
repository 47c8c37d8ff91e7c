package dwtcell

// A copier moves one band of a column group, that is, its even rows or its odd rows, to other rows of main memory.
// They go by way of the local store, which has buffers for one batch of rows. A copier can move whole batches, or a
// few rows in each iteration of a [sweep].
type copier struct {
	*columnPass
	from, to arrangement
	first    int // the coordinate of the band's first row
	count    int // the number of rows in the band

	// These count the rows that have reached each stage. Rows move in order, so written <= sent <= arrived <= fetched
	// <= written + batch.
	fetched int // their gets have been issued
	arrived int // their gets are complete
	sent    int // their puts have been issued
	written int // their puts are complete
}

const (
	// copyPace is the number of rows that a copier moves in an iteration of a sweep. The sweep takes one row of the
	// band per iteration, so the copy lasts half as long as the sweep.
	copyPace = 2
	// waitsPerBatch is how many times per batch a copier waits for its gets, and for its puts, during a sweep. The
	// number is that of the authors' source.
	waitsPerBatch = 4
)

func (p *columnPass) newCopier(parity int, from, to arrangement) copier {
	return copier{
		columnPass: p,
		from:       from,
		to:         to,
		first:      p.rows.nthInBand(parity, 0),
		count:      p.rows.band(parity).len(),
	}
}

// row returns the coordinate of the band's ith row.
func (c *copier) row(i int) int { return c.first + pairRows*i }

// complete copies in whole batches until at least the first n rows have been written. n may exceed the band's length.
func (c *copier) complete(n int) {
	for c.written < min(n, c.count) {
		c.getUpTo(c.count)
		c.awaitGets()
		c.putUpTo(c.count)
		c.awaitPuts()
	}
}

// finish copies all the rows that remain, and waits until they are written.
func (c *copier) finish() { c.complete(c.count) }

// beginIteration starts to fetch up to copyPace more rows. ready is how many of the band's rows may be read.
func (c *copier) beginIteration(ready int) { c.getUpTo(min(c.fetched+copyPace, ready)) }

// endIteration waits for the gets or the puts if enough of them are outstanding. It then starts to store up to
// copyPace of the rows that have arrived.
func (c *copier) endIteration() {
	enough := c.batch / waitsPerBatch
	if c.fetched-c.arrived >= enough {
		c.awaitGets()
	}
	if c.sent-c.written >= enough {
		c.awaitPuts()
	}
	c.putUpTo(c.sent + copyPace)
}

// getUpTo issues the gets of the rows before row n, as far as there are free buffers for them.
func (c *copier) getUpTo(n int) {
	for c.fetched < min(n, c.count, c.written+c.batch) {
		c.get(c.transit, c.fetched, c.from, c.row(c.fetched))
		c.fetched++
	}
}

// putUpTo issues the puts of the rows before row n, as far as those rows have arrived.
func (c *copier) putUpTo(n int) {
	for c.sent < min(n, c.arrived) {
		// columnPass.put would use the buffer's tag, which is for the gets.
		buffer, ea := c.prepareTransfer(c.transit, c.sent, c.to, c.row(c.sent))
		c.Put(buffer.LS, ea, c.width, copyPutTag)
		c.sent++
	}
}

func (c *copier) awaitGets() {
	c.Wait(copyGetTag)
	c.arrived = c.fetched
}

func (c *copier) awaitPuts() {
	c.Wait(copyPutTag)
	c.written = c.sent
}
