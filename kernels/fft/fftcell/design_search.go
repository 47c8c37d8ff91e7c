package fftcell

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// smallestStoreKiB is the least local store that a machine can have: the lower limit of spu.local_store_kib.
const smallestStoreKiB = 64

// widths lists the widths that a tile may have, in points: from a whole line down to one vector.
var widths = []int{16, 8, 4}

// choosePlan times the candidate plans in fast mode and returns the quickest, much as FFTW's planner does. The
// candidates include the plans for fewer SPEs and for less local store, because a plan that uses less of either is
// sometimes the quicker one.
func (p *problem) choosePlan(memo *cellmodel.Memo) (*plan, error) {
	plans, err := p.candidates()
	if err != nil {
		return nil, err
	}
	if len(plans) == 1 {
		return plans[0], nil
	}
	options := cellmodel.Options{Mode: cellmodel.Fast, Placement: p.Placement(), Memo: memo}
	var best *plan
	least := int64(math.MaxInt64)
	for _, candidate := range plans {
		chip := cellmodel.New(p.Machine, options)
		offload := p.newTuned(chip, candidate)
		outcome, err := kernels.Simulate(context.Background(), chip, offload)
		if err != nil {
			return nil, err
		}
		cycles := outcome.Region.Cycles()
		if cycles < least {
			best, least = candidate, cycles
		}
	}
	return best, nil
}

// candidates returns the plans that are worth timing. For each number of SPEs and each size of local store, up to the
// experiment's, it takes the plan with the least estimate that fits. It leaves out a plan whose estimate is far above
// the best so far.
func (p *problem) candidates() ([]*plan, error) {
	// margin is the most that a candidate's estimate may be, as a multiple of the least so far. It is a choice: a wider
	// margin forgives more error in the estimates, and leaves more plans to time.
	const margin = 1.25
	var plans []*plan
	cutoff := math.Inf(1)
	fullStore := cellmodel.UsableStore(&p.Machine)
	stores := p.storeSizes()
	for spes := p.SPEs(); spes > 0; spes-- {
		ranked := tilings(p.n, spes, fullStore)
		for _, store := range stores {
			t, ok := firstFitting(ranked, cutoff, store, p.inverse)
			if !ok {
				continue
			}
			if !slices.ContainsFunc(plans, t.equal) {
				plans = append(plans, &t.plan)
			}
			cutoff = min(cutoff, margin*t.estimate)
		}
	}
	if plans == nil {
		return nil, fmt.Errorf("no tile of a transform of %d points fits, with its twiddles and code, the %d bytes "+
			"that a local store has room for; use a smaller n, or machine=host", p.n, fullStore)
	}
	return plans, nil
}

// storeSizes returns the usable bytes of the machine's local store, and then of each smaller one that it could have.
func (p *problem) storeSizes() (sizes []int) {
	m := p.Machine
	for m.SPU.LocalStoreKiB >= smallestStoreKiB {
		sizes = append(sizes, cellmodel.UsableStore(&m))
		m.SPU.LocalStoreKiB /= 2
	}
	return sizes
}

// firstFitting returns a completed copy of the first of the ranked tilings that fits in store bytes. It reports
// false if no tiling fits whose estimate is at most cutoff.
func firstFitting(ranked []tiling, cutoff float64, store int, inverse bool) (tiling, bool) {
	for _, t := range ranked {
		if t.estimate > cutoff {
			break
		}
		fits := t.complete(store, inverse)
		if fits {
			return t, true
		}
	}
	return tiling{}, false
}

// A tiling is a plan and its estimated cost. Until [plan.complete] is called, the plan has only its number of SPEs
// and the shapes of its phases.
type tiling struct {
	plan
	estimate float64 // in cycles
}

// tilings lists the ways to see n points as a matrix whose tiles are smaller
// than a local store, least estimate first.
func tilings(n, spes, store int) (all []tiling) {
	mostRows := store / vectorBytes // a tile's row is at least one vector
	for rows := 1; rows <= min(n, mostRows); rows++ {
		if n%rows != 0 {
			continue
		}
		columns := n / rows
		for _, firstWidth := range widths {
			for _, secondWidth := range widths {
				p := plan{
					first:  newPhase(rows, columns, firstWidth),
					second: newPhase(columns, rows, secondWidth),
				}
				if max(p.firstTileBytes(), p.secondTileBytes()) >= store {
					continue
				}
				// An SPE without a tile would only lengthen the barriers.
				p.spes = min(spes, max(p.first.tiles(), p.second.tiles()))
				estimate := p.first.estimate(spes, reading) + p.second.estimate(spes, writing)
				all = append(all, tiling{plan: p, estimate: estimate})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b tiling) int { return cmp.Compare(a.estimate, b.estimate) })
	return all
}

// equal reports whether two complete plans for the same n are equivalent.
func (p *plan) equal(q *plan) bool {
	sameMatrix := p.first.rows == q.first.rows
	sameWidths := p.first.width == q.first.width && p.second.width == q.second.width
	sameTiles := sameMatrix && sameWidths
	return sameTiles && p.spes == q.spes && p.storeUse == q.storeUse
}
