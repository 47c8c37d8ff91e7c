package channel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// tags is the state behind the tag status channels. To wait for DMA, a program writes a mask of tag groups to
// isa.WrTagMask, requests a status by writing a condition to isa.WrTagUpdate, and reads the answer from isa.RdTagStat.
type tags struct {
	isAsked   bool   // a request has yet to be answered
	condition uint32 // when to answer that request: updateNow, updateAny or updateAll
	hasStatus bool   // an answer has yet to be read; it stays readable until a later answer replaces it
	status    uint32 // the latest answer: the groups in the mask that were complete
}

// The conditions under which a request is answered.
const (
	updateNow = 0                // at once
	updateAny = 1                // when any group in the mask is complete; never, if the mask is empty
	updateAll = spu.TagUpdateAll // when every group in the mask is complete
)

// tagMask returns the mask of tag groups. It lives in the core's latch, where the core can write it directly.
func (u *Unit) tagMask() *uint32 { return u.spe.Core.Latch(isa.WrTagMask) }

// requestLatch returns the latch in which the core leaves a request for updateAll, to save a call of Execute. It holds
// spu.LatchOpen, spu.LatchClosed or spu.LatchHoldsRequest.
func (u *Unit) requestLatch() *uint32 { return u.spe.Core.Latch(isa.WrTagUpdate) }

// allowLatching tells the core whether it may latch the next writes of the tag mask and the request. It may not while a
// request is waiting or events are enabled, because the cycle of each write then matters.
func (u *Unit) allowLatching() {
	state := uint32(spu.LatchOpen)
	if u.tags.isAsked || u.EventsEnabled() {
		state = spu.LatchClosed
	}
	*u.requestLatch() = state
}

// askForTags starts a request for the tag status, which replaces any request that is waiting.
func (u *Unit) askForTags(condition uint32) {
	s := u.spe
	if condition > updateAll {
		s.Fail(fmt.Errorf("a tag update is 0 (now), 1 (any) or 2 (all), not %d", condition))
	}
	// The answer to a request for all the tags is the same whenever it comes, so the SPU may stay ahead of the MFC.
	mayStayAhead := condition == updateAll && !u.tags.isAsked && !u.EventsEnabled()
	if !mayStayAhead {
		s.Sync()
	}
	u.tags.isAsked = true
	u.tags.condition = condition
	if s.MFC.OnComplete == nil { // set on first use, so that the MFC makes no calls for an SPE that never asks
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

// syncIfAsked lets the MFC catch up with the SPU if a request is waiting. Call it before changing the mask or issuing a
// command, so that commands which completed earlier answer the request first.
func (u *Unit) syncIfAsked() {
	if u.tags.isAsked {
		u.spe.Sync()
	}
}

// holds reports whether the request's condition is met. done is the groups in mask that are complete.
func (t *tags) holds(mask, done uint32) bool {
	switch t.condition {
	case updateAny:
		return done != 0
	case updateAll:
		return done == mask
	default: // updateNow
		return true
	}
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

// readTags blocks until there is a status, and takes it. It tells the race detector that the groups in the status are
// complete, except for those that have had commands since the answer.
func (u *Unit) readTags() uint32 {
	t := &u.tags
	awaitsAll := t.isAsked && t.condition == updateAll
	isFinal := t.hasStatus && !t.isAsked // no request can replace the status
	hasNewerCommands := t.status&u.spe.MFC.Busy != 0
	switch {
	case awaitsAll && !t.hasStatus:
		u.spe.Wait(*u.tagMask()) // answerTags is called as the last command completes
	case isFinal && !hasNewerCommands:
		// Nothing that the MFC has yet to do can change the outcome.
	default:
		u.awaitMFC(u.describeTagWait(), func() bool { return t.hasStatus })
	}
	t.hasStatus = false
	u.spe.Release(t.status &^ u.spe.MFC.Busy)
	return t.status
}

// describeTagWait says what a read of the tag status waits for, in the message of a deadlock.
func (u *Unit) describeTagWait() string {
	switch {
	case !u.tags.isAsked:
		return "a tag status that it has not asked for: write MFC_WrTagUpdate (channel 23) first"
	case *u.tagMask() == 0:
		return "any tag group in a mask that is empty: write MFC_WrTagMask (channel 22) first"
	}
	return "a DMA tag group"
}
