package channel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// tags is the state behind the channels for the status of tag groups.
type tags struct {
	isAsked   bool   // a request has yet to be answered
	condition uint32 // of that request
	hasStatus bool   // an answer has yet to be read; a later request leaves it until its own replaces it
	status    uint32
}

// The conditions under which a request is answered.
const (
	updateNow = 0
	updateAny = 1 // when a group in the mask is complete, which is never if the mask is empty
	updateAll = spu.TagUpdateAll
)

func (u *Unit) tagMask() *uint32 { return u.spe.Core.Latch(isa.WrTagMask) }

// takeLatchedRequest starts any request that the core has latched since the last channel instruction.
func (u *Unit) takeLatchedRequest() {
	if *u.spe.Core.Latch(isa.WrTagUpdate) == spu.LatchHoldsRequest {
		u.askForTags(updateAll)
	}
}

// allowLatching tells the core whether it may latch the next mask and request. It may not if their times could matter.
func (u *Unit) allowLatching() {
	state := uint32(spu.LatchOpen)
	if u.tags.isAsked || u.EventsEnabled() {
		state = spu.LatchClosed
	}
	*u.spe.Core.Latch(isa.WrTagUpdate) = state
}

// askForTags starts a request, in place of any that is waiting.
func (u *Unit) askForTags(condition uint32) {
	s := u.spe
	if condition > updateAll {
		s.Fail(fmt.Errorf("a tag update is 0 (now), 1 (any) or 2 (all), not %d", condition))
	}
	// The answer to a request for all the tags is the same whenever it comes, so the SPU may stay ahead of the MFC.
	if condition != updateAll || u.tags.isAsked || u.EventsEnabled() {
		s.Sync()
	}
	u.tags.isAsked = true
	u.tags.condition = condition
	if s.MFC.OnComplete == nil { // control code never needs it
		s.MFC.OnComplete = u.answerTags
	}
	u.answerTags()
}

// setTagMask changes the mask, which a waiting request then uses.
func (u *Unit) setTagMask(mask uint32) {
	u.syncIfAsked()
	*u.tagMask() = mask
	u.answerTags()
}

// syncIfAsked lets a waiting request see the commands that have completed, before the SPU changes what it waits for.
func (u *Unit) syncIfAsked() {
	if u.tags.isAsked {
		u.spe.Sync()
	}
}

// holds reports whether the request's condition does, when some of the mask's groups are done.
func (t *tags) holds(mask, done uint32) bool {
	switch t.condition {
	case updateAny:
		return done != 0
	case updateAll:
		return done == mask
	}
	return true
}

// answerTags answers a waiting request, if its condition holds.
func (u *Unit) answerTags() {
	t := &u.tags
	mask := *u.tagMask()
	done := mask &^ u.spe.MFC.Busy
	if !t.isAsked || !t.holds(mask, done) {
		return
	}
	if !t.hasStatus {
		u.raise(tagEvent)
	}
	t.isAsked = false
	t.hasStatus = true
	t.status = done
}

// readTags blocks until there is a status, and takes it.
func (u *Unit) readTags() uint32 {
	t := &u.tags
	what := "a DMA tag group"
	switch {
	case !t.isAsked:
		what = "a tag status that it has not asked for: write MFC_WrTagUpdate (channel 23) first"
	case *u.tagMask() == 0:
		what = "any of no tag groups: write MFC_WrTagMask (channel 22) first"
	}
	busyAgain := t.status&u.spe.MFC.Busy != 0
	switch {
	case t.isAsked && t.condition == updateAll && !t.hasStatus:
		u.spe.Wait(*u.tagMask()) // the request is answered as that ends
	case t.hasStatus && !t.isAsked && !busyAgain:
		// Nothing that the MFC has yet to do can change the status, or what it releases.
	default:
		u.awaitMFC(what, func() bool { return t.hasStatus })
	}
	t.hasStatus = false
	u.spe.Release(t.status &^ u.spe.MFC.Busy)
	return t.status
}
