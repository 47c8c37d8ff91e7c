package sampling

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// A segment is an SPE's work since its last wait.
type segment struct {
	// hash sums up all that the work's timing depends on, and previous is that
	// of the segment before, whose commands may still be in flight.
	hash, previous uint64

	commands int
	requests int64
	began    int64
	// waitedBefore is the cycles that the SPE had waited for DMA by then.
	waitedBefore int64

	// busy is the SPE's clock, less its waits, as far as hash has it.
	busy int64
	// lastAddress is that of the latest short put, and of the latest short get.
	lastAddress [2]uint64
}

func (s *segment) mix(value uint64) {
	const odd = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio, which spreads the bits well
	s.hash = (bits.RotateLeft64(s.hash, 23) ^ value) * odd
}

// work takes in the computation up to a point on the SPE's clock less its waits.
func (s *segment) work(busy int64) {
	s.mix(uint64(busy - s.busy))
	s.busy = busy
}

// command takes in a command, which makes some bus requests of the unit numbered target.
func (s *segment) command(c *mfc.Command, requests int64, target int) {
	s.commands++
	s.requests += requests
	s.mix(uint64(requests)<<32 | uint64(target)<<16 | s.strideClass(c)<<8 | uint64(c.Op))
}

// strideClass tells apart the strides that crowd into few of the memory's banks:
// it is the number of times, up to 4, that two divides the lines from the last
// short command in the same direction. A long one passes over all the banks.
func (s *segment) strideClass(c *mfc.Command) uint64 {
	const lineBits, most = 7, 4
	if c.Op.IsList() || c.Size >= fabric.Line<<most {
		return 0
	}
	last := &s.lastAddress[0]
	if c.Op.IsGet() {
		last = &s.lastAddress[1]
	}
	stride := c.EA - *last
	*last = c.EA
	twos := bits.TrailingZeros64(stride) - lineBits
	return uint64(min(max(twos, 0), most))
}

// key names the segment's pattern.
func (s *segment) key() uint64 { return s.hash + bits.RotateLeft64(s.previous, 31) }

// next starts the segment that follows.
func (s *segment) next(now, waited int64) {
	s.previous = s.hash
	s.hash = 0
	s.commands = 0
	s.requests = 0
	s.began = now
	s.waitedBefore = waited
}

// restart starts a segment for an SPE whose count of waits is zero again.
func (s *segment) restart(now int64) {
	s.next(now, 0)
	s.busy = now
}
