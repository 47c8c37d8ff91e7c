package dwtcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// A sweep is one trip of the slides' vertical pass down every column group. A
// group is one line wide. Each step takes a pair of rows, y and y+1, through a
// slot of the local store, and the steps run on from one group to the next.
type sweep struct {
	parity int // of y
	warmUp int // steps before the first that finishes a pair
	routes []route
	// work, if set, makes the lifting of one SPE. It is on the first routes'
	// lines, and has their delay.
	work func(spe *cellmodel.SPE) func(slot, previous int)
}

// A route is one line of a slot: for step y, the rows that it comes from and,
// unless to is nil, goes to.
type route struct {
	from, to rowMap
	delay    int // steps
}

// A rowMap gives the row of a level's store that holds a coordinate.
type rowMap func(y int) int

func (m rowMap) shifted(by int) rowMap { return func(y int) int { return m(y + by) } }

const (
	ahead = 8         // steps from a get to the use of its line
	slots = 2 * ahead // so a put has as long again
	// A step's lines must have arrived this many steps early, so that the rows
	// mirrored at the bottom are read before they are overwritten.
	early = maxSteps/2 + 1
	// A line that one step puts is safe for another route to get this many later.
	settled = slots + 2*maxSteps
	round   = 4 // steps that fast mode times together
)

// run does this SPE's share of the groups.
func (s sweep) run(spe *cellmodel.SPE, l *level, planes int) {
	groups := lines(l.columns.hi)
	firstGroup, count := spe.Share(planes * groups)
	if count == 0 {
		return
	}
	top, steps := l.rows.pairs(s.parity)
	top, steps = top-2*s.warmUp, steps+s.warmUp
	total, size := count*steps, len(s.routes)*line

	ring := spe.Alloc(slots * size)
	// The ring turns with the steps that are run, so fast mode may skip any number.
	turn := 0
	tag := func(later int) cellmodel.Tag { return cellmodel.Tag((turn + later) & (slots - 1)) }
	slot := func(later int) int { return ring + int(tag(later))*size }
	address := func(i int, rows rowMap) cellmodel.EA {
		group := firstGroup + i/steps
		return l.samples.row(group/groups, rows(top+i%steps*2)).Add(group % groups * line)
	}
	work := func(int, int) {}
	if s.work != nil {
		work = s.work(spe)
	}
	step := func(i int) {
		spe.Wait(tag(early), tag(ahead))
		for j, r := range s.routes {
			if k := i + ahead - r.delay; 0 <= k && k < total {
				spe.Get(slot(ahead)+j*line, address(k, r.from), line, tag(ahead))
			}
		}
		for j, r := range s.routes {
			if k := i - r.delay; 0 <= k && k < total {
				if j == 0 {
					work(slot(0), slot(-1))
				}
				if r.to != nil {
					spe.Put(slot(0)+j*line, address(k, r.to), line, tag(0))
				}
			}
		}
		turn++
	}

	// The steps are alike for as long as no route starts or ends.
	changes := []int{-ahead}
	for _, r := range s.routes {
		changes = append(changes, r.delay, r.delay+total)
	}
	slices.Sort(changes)
	changes = slices.Compact(changes)
	for n, start := range changes[:len(changes)-1] {
		for i := range spe.Repeat(changes[n+1]-start, round) {
			step(start + i)
		}
	}
}

// sweeps lists a variant's vertical pass over a level.
func (t *transform) sweeps(l *level) []sweep {
	c := t.along(l.rows)
	// Rows outside the plane use the spare one, which keeps a step free of branches.
	inside := func(m rowMap) rowMap {
		return func(y int) int {
			if !l.rows.has(y) {
				return l.spareRow()
			}
			return m(y)
		}
	}
	// Splitting or joining in place would overwrite one band before it is
	// read, so that band is parked in the buffer.
	parkedParity := c.parity(0)
	natural, split := inside(func(y int) int { return y - l.rows.lo }), inside(l.rows.split)
	parked := inside(func(y int) int {
		if y&1 == parkedParity {
			return l.bufferRow(y)
		}
		return l.rows.split(y)
	})
	from, to, ferry := natural, parked, route{from: parked, to: split}
	if c.inverse {
		from, to, ferry = parked, natural, route{from: split, to: parked}
	}

	if t.merged {
		// The copy may start once the sweep is half way down, and ends in the next group.
		s, delay := cascadeSweep(c, l.rows, from, to), l.rows.band(0).len()/2+settled
		if c.inverse {
			s.routes[0].delay, s.routes[1].delay = delay, delay
		} else {
			ferry.delay = delay
		}
		s.routes = append(s.routes, ferry)
		return []sweep{s}
	}
	shuffle := sweep{parity: parkedParity, routes: pairRoutes(from, to)}
	copyBand := sweep{parity: parkedParity, routes: []route{ferry}}
	lifts := stepSweeps(c, l.rows, split)
	if t.interleaved {
		lifts = []sweep{cascadeSweep(c, l.rows, split, split)}
	}
	if c.inverse {
		return append(lifts, copyBand, shuffle)
	}
	return append([]sweep{shuffle, copyBand}, lifts...)
}

func pairRoutes(from, to rowMap) []route {
	return []route{{from: from, to: to}, {from: from.shifted(1), to: to.shifted(1)}}
}

// mirrored extends a map beyond the ends, for a filter that looks there.
func mirrored(f filter, rows axis, m rowMap) rowMap {
	if f.lone {
		return m
	}
	return func(y int) int { return m(rows.mirror(y)) }
}

// cascadeSweep does all the steps, and the scaling, in one trip.
func cascadeSweep(c code, rows axis, from, to rowMap) sweep {
	return sweep{
		parity: c.parity(0), warmUp: c.steps(),
		routes: pairRoutes(mirrored(c.filter, rows, from).shifted(c.steps()), to),
		work: func(spe *cellmodel.SPE) func(int, int) {
			cascade, state := columnCascade(c), spe.Alloc(maxSteps*line)
			return func(slot, _ int) { spe.Call(cascade, slot, slot+line, state, line/quad) }
		},
	}
}

// stepSweeps take a trip for each step, and one for the scaling.
func stepSweeps(c code, rows axis, at rowMap) (sweeps []sweep) {
	for step := range c.steps() {
		lift := liftBetween(part{c, step})
		sweeps = append(sweeps, sweep{
			parity: c.parity(step), warmUp: 1,
			routes: []route{{from: at, to: at}, {from: mirrored(c.filter, rows, at).shifted(1)}},
			work: func(spe *cellmodel.SPE) func(int, int) {
				return func(slot, previous int) { spe.Call(lift, slot, previous+line, slot+line, line/c.unit()) }
			},
		})
	}
	if c.gain(1) == 1 {
		return sweeps
	}
	low, high := scaleRun(part{c, 0}), scaleRun(part{c, 1})
	scaling := sweep{routes: pairRoutes(at, at), work: func(spe *cellmodel.SPE) func(int, int) {
		return func(slot, _ int) {
			spe.Call(low, slot, line/c.unit())
			spe.Call(high, slot+line, line/c.unit())
		}
	}}
	if c.inverse {
		return slices.Insert(sweeps, 0, scaling)
	}
	return append(sweeps, scaling)
}
