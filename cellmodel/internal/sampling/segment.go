package sampling

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// A segment is an SPE's work since its last wait for DMA.
type segment struct {
	// hash is a digest of everything in the segment that its timing depends on.
	hash uint64
	// previous is the hash of the segment before, whose commands may still be in flight.
	previous uint64

	commands int   // counts the segment's DMA commands
	requests int64 // counts their bus requests
	began    int64 // the SPE's time at the start of the segment
	// waitedBefore is the cycles that the SPE had waited for DMA when the segment began.
	waitedBefore int64

	// busy is the SPE's time less its waits, at the end of the last computation that went into hash.
	busy int64
	// lastPut and lastGet are the main-memory addresses of the latest short put and get. See strideClass.
	lastPut, lastGet uint64
}

// mix adds a value to the hash.
func (s *segment) mix(value uint64) {
	const odd = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio, which spreads the bits well
	const rotation = 23            // brings the well-mixed high bits down
	s.hash = (bits.RotateLeft64(s.hash, rotation) ^ value) * odd
}

// work adds to the hash the cycles of computation since the last call. busy is the SPE's time less its waits.
func (s *segment) work(busy int64) {
	s.mix(uint64(busy - s.busy))
	s.busy = busy
}

// command adds a DMA command to the counts and the hash. Its bus requests go to the bus unit numbered target.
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

// strideClass classifies a command by how few of the memory's banks its stride would use.
// A command's stride is its distance in lines from the last short command in the same
// direction. The class is the number of times that two divides the stride, up to 4.
// A list, or a command long enough to pass over all the banks, has class 0.
func (s *segment) strideClass(c *mfc.Command) uint64 {
	const (
		lineBits = 7                       // the low bits of an address, which choose a byte of a line
		bankBits = 4                       // the next bits, which choose a bank
		allBanks = fabric.Line << bankBits // the bytes in one line of every bank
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

// key returns the key of the segment's pattern, which combines its hash with the hash of the segment before.
func (s *segment) key() uint64 {
	const rotation = 31 // makes the order of the two matter
	return s.hash + bits.RotateLeft64(s.previous, rotation)
}

// next starts the following segment at cycle now, by which the SPE has waited for DMA for a total of waited cycles.
func (s *segment) next(now, waited int64) {
	s.previous = s.hash
	s.hash = 0
	s.commands = 0
	s.requests = 0
	s.began = now
	s.waitedBefore = waited
}

// restart starts a segment for an SPE whose total of waited cycles is zero again.
func (s *segment) restart(now int64) {
	s.next(now, 0)
	s.busy = now
}
