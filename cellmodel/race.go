package cellmodel

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// A claim is a range of the local store that a DMA command uses, from its
// issue until the program has waited for its tag.
type claim struct {
	ls, size int
	fills    bool
	command  mfc.Command
	pc       int // of the instruction that issued it, in a whole program
}

// maxClaims bounds the claims of a tag that is never waited for. The oldest
// are dropped, long after their commands have left the queue.
const maxClaims = 1000

func (c *claim) conflicts(ls, size int, writes bool) bool {
	return (writes || c.fills) && ls < c.ls+c.size && c.ls < ls+size
}

func (s *SPE) claim(c *mfc.Command) {
	if c.Op >= mfc.QueueBarrier {
		s.claimRange(c, 0, 0, false)
		return
	}
	end := c.LS + c.Size
	if c.Op.IsList() {
		s.claimRange(c, int(uint32(c.EA)), c.Size, false)
		end = c.LS
		for i := range c.Size / mfc.ElementSize {
			t, _ := c.Element(s.core.LS, i, end)
			end = t.LS + t.Size
		}
	}
	s.claimRange(c, c.LS, max(min(end, len(s.core.LS))-c.LS, 0), c.Op.IsGet())
}

func (s *SPE) claimRange(c *mfc.Command, ls, size int, fills bool) {
	if fills {
		s.checkRoutines(ls, size)
	}
	if s.core.Claim(ls, size, fills) && !s.warned() {
		s.checkCommand(c, ls, size, fills)
	}
	claims := &s.claims[c.Tag]
	if len(*claims) == maxClaims {
		s.releaseClaims((*claims)[:maxClaims/2])
		*claims = slices.Delete(*claims, 0, maxClaims/2)
	}
	*claims = append(*claims, claim{ls, size, fills, *c, s.pc})
	(*claims)[len(*claims)-1].command.Issued = s.Now()
}

func (s *SPE) release(tags uint32) {
	for ; tags != 0 && s.chip.Mode == Exact; tags &= tags - 1 {
		claims := &s.claims[bits.TrailingZeros32(tags)]
		s.releaseClaims(*claims)
		*claims = (*claims)[:0]
	}
}

func (s *SPE) releaseClaims(claims []claim) {
	for i := range claims {
		s.core.Release(claims[i].ls, claims[i].size, claims[i].fills)
	}
}

func (s *SPE) allClaims(yield func(*claim) bool) {
	for tag := range s.claims {
		for i := range s.claims[tag] {
			if !yield(&s.claims[tag][i]) {
				return
			}
		}
	}
}

// access checks a load or store that control code makes.
func (s *SPE) access(ls, size int, writes bool) {
	if s.chip.Mode != Exact {
		return
	}
	if writes {
		s.checkRoutines(ls, size)
	}
	if s.core.Claim(ls, size, writes) {
		s.checkAccess(ls, size, writes)
	}
	s.core.Release(ls, size, writes)
}

// checkRoutines reports a write that runs from a buffer into code.
func (s *SPE) checkRoutines(ls, size int) {
	for i := range s.routines {
		if l := &s.routines[i]; max(ls, l.address) < min(ls+size, l.address+len(l.Code)) {
			s.Fail(fmt.Errorf("%d bytes at %#x would overwrite routine %s; is the buffer too small, or freed?", size, ls, l.Name))
		}
	}
}

// checkAccess reports a load or store that races with a command.
func (s *SPE) checkAccess(ls, size int, writes bool) {
	if s.warned() {
		return
	}
	for c := range s.allClaims {
		if c.conflicts(ls, size, writes) {
			s.race(map[bool]string{false: "a load from", true: "a store to"}[writes]+fmt.Sprintf(" %#x", ls), c)
		}
	}
}

// checkCommand reports a command that races with an earlier one: no fence or
// barrier keeps them in order.
func (s *SPE) checkCommand(cmd *mfc.Command, ls, size int, fills bool) {
	ordered := int64(-1) // commands issued up to this time come first
	for c := range s.allClaims {
		if c.command.Op >= mfc.QueueBarrier || c.command.Tag == cmd.Tag && c.command.Op&mfc.Barrier != 0 {
			ordered = max(ordered, c.command.Issued)
		}
	}
	for c := range s.allClaims {
		if c.conflicts(ls, size, fills) && c.command.Issued > ordered && !cmd.Op.Orders(cmd.Tag, &c.command) {
			s.race(fmt.Sprint("a ", cmd), c)
		}
	}
}

// race fails a kernel, and warns a whole program.
func (s *SPE) race(access string, c *claim) {
	cause := fmt.Errorf("DMA race: %s comes before the wait for the %v", access, &c.command)
	if s.chip.program == nil {
		s.Fail(cause)
	}
	s.warn(fmt.Errorf("%w issued at %s", cause, s.locate(c.pc)))
}
