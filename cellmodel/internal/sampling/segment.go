package sampling

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// A segment is an SPE's work since its last wait.
type segment struct {
	// hash is a digest of all that the work's timing depends on, and previous is that
	// of the segment before, whose commands may still be in flight.
	hash, previous uint64

	commands int
	requests int64
	began    int64 // the SPE's time at its start
	// waitedBefore is the cycles that the SPE had waited for DMA by then.
	waitedBefore int64

	// busy is the SPE's time less its waits, at the end of the last computation that went into hash.
	busy int64
	// lastPut and lastGet are the addresses of the latest short commands.
	lastPut, lastGet uint64
}

// mix takes a value into the hash.
func (s *segment) mix(value uint64) {
	const odd = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio, which spreads the bits well
	const rotation = 23            // brings the well-mixed high bits down
	s.hash = (bits.RotateLeft64(s.hash, rotation) ^ value) * odd
}

// work adds the computation since the last call. Busy is the SPE's time less its waits.
func (s *segment) work(busy int64) {
	s.mix(uint64(busy - s.busy))
	s.busy = busy
}

// command adds a command, which makes some bus requests of the unit numbered target.
func (s *segment) command(c *mfc.Command, requests int64, target int) {
	s.commands++
	s.requests += requests
	const strideShift, targetShift, requestsShift = 8, 16, 32 // so that the fields lie side by side
	fields := uint64(c.Op)
	fields |= s.strideClass(c) << strideShift
	fields |= uint64(target) << targetShift
	fields |= uint64(requests) << requestsShift
	s.mix(fields)
}

// strideClass tells apart the strides that crowd into few of the memory's banks.
// A command's stride is its distance in lines from the last short command in the same
// direction. The class is the number of times that two divides the stride, up to 4.
// A list, or a command long enough to pass over all the banks, has class 0.
func (s *segment) strideClass(c *mfc.Command) uint64 {
	const (
		lineBits = 7                       // of an address, within a line
		bankBits = 4                       // of an address, that choose a bank
		allBanks = fabric.Line << bankBits // bytes
	)
	if c.Op.IsList() || c.Size >= allBanks {
		return 0
	}
	last := &s.lastPut
	if c.Op.IsGet() {
		last = &s.lastGet
	}
	stride := c.EA - *last
	*last = c.EA
	twos := bits.TrailingZeros64(stride) - lineBits
	return uint64(min(max(twos, 0), bankBits))
}

// key names the segment's pattern.
func (s *segment) key() uint64 {
	const rotation = 31 // makes the order of the two matter
	return s.hash + bits.RotateLeft64(s.previous, rotation)
}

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
