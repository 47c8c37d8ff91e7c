package sampling

import (
	"iter"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// maxInFlight is how many of an SPE's latest commands are taken to be still in flight. It is the depth of a real MFC's
// queue: an SPE stalls if it issues more. A machine with another depth is sampled with the same value.
const maxInFlight = 16

// outstanding tracks the DMA commands that an SPE has not yet waited for. Commands are numbered from 1. Each is either
// simulated or skipped, and a skipped command may be replayed: simulated after all, later.
type outstanding struct {
	tags  uint32 // bit t is set if tag t has an outstanding command
	count uint64 // the number of the latest command

	newest  [mfc.Tags]uint64 // by tag, the number of the latest command
	awaited [mfc.Tags]uint64 // by tag, the number of the latest command that has been waited for

	// The commands after the one numbered simulated were all skipped, and have not been replayed.
	simulated uint64
	// skipped is a ring buffer of the latest skipped commands, indexed by number modulo maxInFlight.
	skipped [maxInFlight]mfc.Command
}

// add numbers a new command, and keeps a copy of it if it is skipped.
func (o *outstanding) add(c *mfc.Command, skipped bool) {
	tag := uint(c.Tag) % mfc.Tags // the % avoids a bounds check
	o.count++
	o.newest[tag] = o.count
	o.tags |= 1 << tag
	if skipped {
		o.skipped[o.count%maxInFlight] = *c
	} else {
		o.simulated = o.count
	}
}

// age returns how many commands have been issued since the latest command with the tag, up to maxInFlight.
func (o *outstanding) age(tag int) uint64 { return min(o.count-o.newest[tag], maxInFlight) }

// among yields the tags in a bit mask that have outstanding commands, lowest first.
func (o *outstanding) among(tags uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := tags & o.tags; rest != 0; rest &= rest - 1 { // each step clears the lowest bit
			if !yield(bits.TrailingZeros32(rest)) {
				return
			}
		}
	}
}

// release records that the SPE has waited for the tags in a bit mask, so their commands are no longer outstanding.
func (o *outstanding) release(tags uint32) {
	// This is the loop of among, written out so that release can be inlined.
	for rest := tags & o.tags; rest != 0; rest &= rest - 1 {
		tag := bits.TrailingZeros32(rest)
		o.awaited[tag] = o.newest[tag]
	}
	o.tags &^= tags
}

// replay calls issue with each skipped command that is remembered and outstanding, oldest first.
func (o *outstanding) replay(issue func(*mfc.Command)) {
	remembered := min(o.count-o.simulated, maxInFlight)
	oldest := o.count - remembered + 1
	for number := oldest; number <= o.count; number++ {
		c := &o.skipped[number%maxInFlight]
		if number > o.awaited[c.Tag] {
			issue(c)
		}
	}
	o.simulated = o.count
}
