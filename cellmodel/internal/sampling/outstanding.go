package sampling

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// keptCommands is the number of skipped commands that are remembered. Any that
// are older are taken to be complete.
const keptCommands = 16

// outstanding follows the commands that an SPE has not yet waited for. Commands
// are numbered from 1.
type outstanding struct {
	tags  uint32 // a bit for each tag that has such a command
	count uint64 // the number of the latest command
	// newest is the number of each tag's latest command, and awaited that of
	// its latest one that has been waited for.
	newest, awaited [mfc.Tags]uint64

	// simulated is the number of the latest command that went to the MFC. All later ones were skipped.
	simulated uint64
	// skipped is a ring of the latest of those, indexed by their numbers.
	skipped [keptCommands]mfc.Command
}

func (o *outstanding) add(c *mfc.Command, skipped bool) {
	tag := uint(c.Tag) % mfc.Tags
	o.count++
	o.newest[tag] = o.count
	o.tags |= 1 << tag
	if skipped {
		o.skipped[o.count%keptCommands] = *c
	} else {
		o.simulated = o.count
	}
}

// age is the number of commands since a tag's latest, up to keptCommands.
func (o *outstanding) age(tag int) uint64 { return min(o.count-o.newest[tag], keptCommands) }

// release notes a wait for some tags.
func (o *outstanding) release(tags uint32) {
	for rest := tags & o.tags; rest != 0; rest &= rest - 1 {
		tag := bits.TrailingZeros32(rest)
		o.awaited[tag] = o.newest[tag]
	}
	o.tags &^= tags
}

// replay calls issue with each skipped command that is outstanding, oldest first.
func (o *outstanding) replay(issue func(*mfc.Command)) {
	remembered := min(o.count-o.simulated, keptCommands)
	oldest := o.count - remembered + 1
	for number := oldest; number <= o.count; number++ {
		c := &o.skipped[number%keptCommands]
		if number > o.awaited[c.Tag] {
			issue(c)
		}
	}
	o.simulated = o.count
}
