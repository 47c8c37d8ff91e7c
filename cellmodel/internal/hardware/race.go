package hardware

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// This file detects DMA races: uses of a local-store buffer between the issue of a DMA command on it and the wait for
// that command's tag. On the hardware, their result depends on timing.
//
// Each command claims its buffer. The core keeps a count of the claims on each quadword (see spu.Guard), which cheaply
// shows that an access conflicts with some claim. Only then are the SPE's lists of claims searched for the command.

// A claim is a range of the local store that a DMA command uses, from its issue until the program has waited for its
// tag.
type claim struct {
	ls, size int
	fills    bool        // the command writes to the range
	command  mfc.Command // its Issued is the cycle of the claim, before any wait for room in the queue
	pc       int         // SPE.PC when the command was issued
}

// maxClaims bounds the claims of a tag that is never waited for. At this limit the older half are dropped, and races
// with their commands are no longer found.
//
// It also keeps the core's counts from overflowing. spu.Core.Claim needs fewer than 1<<15 claims on a quadword, and
// there are at most mfc.Tags*maxClaims + 1: those of every tag, and the one that is being made.
const maxClaims = 1000

// conflicts reports whether an access to size bytes at ls overlaps the claim, and either the access or the command
// writes.
func (c *claim) conflicts(ls, size int, writes bool) bool {
	overlaps := max(ls, c.ls) < min(ls+size, c.ls+c.size)
	return overlaps && (writes || c.fills)
}

// Claim claims the buffer of c, a command that has passed Check, and its DMA list if it has one. It reports any
// race with an earlier command to the Software. Do not call it under NoData, in which Release frees nothing.
func (s *SPE) Claim(c *mfc.Command) {
	const readOnly = false // for claimRange's argument fills
	switch {
	case c.Op.OrdersQueue():
		const ls, size = 0, 0 // it has no buffer, but checkCommand must see it
		s.claimRange(c, ls, size, readOnly)
	case c.Op.IsList():
		s.claimRange(c, c.ListAddress(), c.Size, readOnly) // the list itself
		ls, size := s.listBuffer(c)
		s.claimRange(c, ls, size, c.Op.IsGet())
	default:
		s.claimRange(c, c.LS, c.Size, c.Op.IsGet())
	}
}

// listBuffer returns a range of the local store that holds the data of all the elements of c, a list command.
func (s *SPE) listBuffer(c *mfc.Command) (ls, size int) {
	start, end := c.LS, c.LS
	for t := range c.Elements(s.Core.LS) {
		if t.Size > 0 {
			start = min(start, t.LS) // the first element may start before c.LS, in the same quadword
			end = t.LS + t.Size
		}
	}
	end = min(end, len(s.Core.LS)) // the elements have not been checked yet
	return start, end - start
}

// claimRange claims one range for a command, which writes to it if fills is set.
func (s *SPE) claimRange(c *mfc.Command, ls, size int, fills bool) {
	if fills {
		s.Software.CheckWrite(ls, size)
	}
	conflict := s.Core.Claim(ls, size, fills)
	if conflict && s.Software.WantsRaces() {
		s.checkCommand(c, ls, size, fills)
	}
	claims := s.claims[c.Tag]
	if len(claims) == maxClaims {
		const dropped = maxClaims / 2
		s.MFC.MoveBacklog() // copy the bytes of any commands in a backlog while their buffers are still guarded
		s.releaseClaims(claims[:dropped])
		claims = slices.Delete(claims, 0, dropped)
	}
	claims = append(claims, claim{})
	s.claims[c.Tag] = claims
	added := &claims[len(claims)-1] // filled in place, which is faster than copying a struct
	added.ls = ls
	added.size = size
	added.fills = fills
	added.pc = s.PC
	added.command.Set(c)
	added.command.Issued = s.Now
}

// Release ends the claims of the tags in a mask. Call it when the program has learnt that their commands are complete.
func (s *SPE) Release(tags uint32) {
	if s.Chip.NoData {
		return
	}
	for tags != 0 {
		tag := bits.TrailingZeros32(tags)
		s.releaseClaims(s.claims[tag])
		s.claims[tag] = s.claims[tag][:0]
		tags &^= 1 << tag
	}
}

func (s *SPE) releaseClaims(claims []claim) {
	for i := range claims {
		s.Core.Release(claims[i].ls, claims[i].size, claims[i].fills)
	}
}

// allClaims is an iterator over the claims of every tag.
func (s *SPE) allClaims(yield func(*claim) bool) {
	for tag := range s.claims {
		for i := range s.claims[tag] {
			if !yield(&s.claims[tag][i]) {
				return
			}
		}
	}
}

// Access checks a load or store that Go code makes in the local store, for races and for overwriting code.
func (s *SPE) Access(ls, size int, writes bool) {
	if s.Chip.NoData {
		return
	}
	if writes {
		s.Software.CheckWrite(ls, size)
	}
	conflict := s.Core.Claim(ls, size, writes) // held only for a moment, to consult the guards
	if conflict {
		s.CheckRace(ls, size, writes)
	}
	s.Core.Release(ls, size, writes)
}

// CheckRace reports to the Software each claim that conflicts with a load or store of size bytes at ls.
func (s *SPE) CheckRace(ls, size int, writes bool) {
	if !s.Software.WantsRaces() {
		return
	}
	access := "a load from"
	if writes {
		access = "a store to"
	}
	for c := range s.allClaims {
		if c.conflicts(ls, size, writes) {
			s.reportRace(fmt.Sprintf("%s %#x", access, ls), c)
		}
	}
}

// checkCommand reports to the Software each earlier command whose claim conflicts with cmd's use of a range, unless a
// fence or barrier orders the two commands.
func (s *SPE) checkCommand(cmd *mfc.Command, ls, size int, fills bool) {
	anyTagBarrier, ownTagBarrier := s.lastBarriers(cmd.Tag)
	for c := range s.allClaims {
		earlier := &c.command
		barrier := anyTagBarrier
		if earlier.Tag == cmd.Tag {
			barrier = max(barrier, ownTagBarrier)
		}
		isOrdered := earlier.Issued <= barrier || cmd.Op.MustFollow(cmd.Tag, earlier)
		if c.conflicts(ls, size, fills) && !isOrdered {
			s.reportRace(fmt.Sprint("a ", cmd), c)
		}
	}
}

// lastBarriers returns the issue cycles of two commands among the claims: the last barrier for the whole queue, and the
// last command of the given tag that has the Barrier modifier. A cycle is negative if there is no such command. An SPE
// issues at most one command in a cycle, so these cycles tell which commands came before each barrier.
func (s *SPE) lastBarriers(tag int) (anyTag, ownTag int64) {
	const none = -1
	anyTag, ownTag = none, none
	for c := range s.allClaims {
		command := &c.command
		switch {
		case command.Op.OrdersQueue():
			anyTag = max(anyTag, command.Issued)
		case command.Tag == tag && command.Op&mfc.Barrier != 0:
			ownTag = max(ownTag, command.Issued)
		}
	}
	return anyTag, ownTag
}

// reportRace reports to the Software that an access, given in words, conflicts with claim c.
func (s *SPE) reportRace(access string, c *claim) {
	s.Software.Race(fmt.Errorf("DMA race: %s comes before the wait for the %v", access, &c.command), c.pc)
}
