package sampling

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// A segment is an SPE's work since its last wait for DMA.
type segment struct {
	// hash is a digest of the segment's computations and commands (see addWork and addCommand), and of the ages of the
	// commands that it finally waits for.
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
	// lastPut and lastGet are the addresses of the latest short commands that wrote and read main memory.
	lastPut, lastGet uint64
}

// mix adds a value to the hash.
func (s *segment) mix(value uint64) {
	const odd = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio, which spreads the bits well
	const rotation = 23            // brings the well-mixed high bits down
	s.hash = (bits.RotateLeft64(s.hash, rotation) ^ value) * odd
}

// addWork adds to the hash the cycles of computation since the last call. busy is the SPE's time less its waits.
func (s *segment) addWork(busy int64) {
	s.mix(uint64(busy - s.busy))
	s.busy = busy
}

// Consecutive lines of main memory lie in different banks, which can work at the same time. The sampler assumes the
// PlayStation 3's 16 banks. On a machine with another number, it only tells patterns apart less well.
const (
	lineBits = 7                       // the low bits of an address, which choose a byte of a line
	bankBits = 4                       // the next bits, which choose a bank
	allBanks = fabric.Line << bankBits // the bytes in one line of every bank
)

// isShort reports whether a command is a single transfer that is too small to pass over all the banks.
func isShort(c *mfc.Command) bool { return !c.Op.IsList() && c.Size < allBanks }

// addCommand adds a DMA command to the counts and the hash. Its bus requests go to the bus unit numbered target.
func (s *segment) addCommand(c *mfc.Command, requests int64, target int) {
	s.commands++
	s.requests += requests
	const ( // so that the fields lie side by side
		strideShift   = 8
		targetShift   = 16
		requestsShift = 32
	)
	fields := uint64(c.Op)
	if isShort(c) {
		last := &s.lastPut
		if c.Op.IsGet() {
			last = &s.lastGet
		}
		fields |= strideClass(c.EA-*last) << strideShift
		*last = c.EA
	}
	fields |= uint64(target) << targetShift
	fields |= uint64(requests) << requestsShift
	s.mix(fields)
}

// strideClass classifies a stride, in bytes, by how few of the banks a series of short commands with that stride would
// use. Class 0 uses all the banks, and each higher class uses half as many, down to one bank in class bankBits.
func strideClass(stride uint64) uint64 {
	zeroBankBits := bits.TrailingZeros64(stride) - lineBits
	return uint64(min(max(zeroBankBits, 0), bankBits))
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

// restart is like next, but also leaves out of the hash any computation before now.
func (s *segment) restart(now, waited int64) {
	s.next(now, waited)
	s.busy = now - waited
}
