package covariancecell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A style describes how a variant's SPU loops are written. [kit.Style] cannot describe them, because they work
// on doubles and are unrolled into separate sums.
type style struct {
	variant   string
	lanes     int        // the samples in a register: 1 for scalar code, or 2
	unroll    int        // the registers of samples in a trip (loop iteration), each with a separate sum
	inline    bool       // Kendall's sign function is inlined
	symmetric bool       // Kendall visits most pairs of samples in one order only
	timing    isa.Timing // of the SPU that the code is scheduled for
}

// styleFor returns the style of an experiment's variant and case.
func styleFor(e kernels.Experiment) style {
	s := style{
		variant: e.Variant(),
		lanes:   2,
		unroll:  8, // a choice: more sums hide more of the arithmetic's latency, but take more code
		inline:  e.Case() == "kendall-inline",
		timing:  e.Machine.SPU.Timing(),
	}
	switch s.variant {
	case "reference":
		s.lanes = 1
		s.unroll = 1
	case "simd":
		s.unroll = 1
	case "tuned":
		s.inline = true
		s.symmetric = true
	}
	return s
}

// bufferCount is the number of buffers for samples that an SPE has. eachMean rotates all three, and a pairWorker has
// one for its item (a variable) and two for the item's partners, the items that it is paired with.
const bufferCount = 3

// A blocking gives the sizes of an SPE's buffers. Each buffer holds some of one item's samples, followed by that
// item's mean.
type blocking struct {
	length int // the samples in a buffer
	strip  int // the most covariances that an SPE sums at once, an even number
}

// blockingFor returns the usual sizes, halved until they fit the machine's local store.
func blockingFor(m *machine.Machine) blocking {
	const (
		usualLength = 8192              // the largest power of two at which the buffers fit a local store of 256 KiB
		usualStrip  = 1024              // a choice: at the default sizes, one strip holds all an item's partners
		routineRoom = 10 * bytesize.KiB // bytes for code: a choice, with room for Kendall's several routines
	)
	b := blocking{length: usualLength, strip: usualStrip}
	for b.storeBytes()+routineRoom > cellmodel.UsableStore(m) {
		b.length /= 2
		b.strip /= 2
	}
	return b
}

// bufferBytes returns the size of one buffer, with its mean.
func (b blocking) bufferBytes() int { return b.length*kit.Double + kit.Quadword }

// storeBytes returns the bytes of local store for the buffers, and for a strip's sums and results.
func (b blocking) storeBytes() int {
	const perCovariance = kit.Quadword + kit.Double // a sum in two lanes, and the result
	return bufferCount*b.bufferBytes() + b.strip*perCovariance
}

// mean returns the part of a buffer that holds the mean. That part is a quadword (16 bytes), with the mean in both
// lanes.
func (b blocking) mean(buffer kit.Buffer) kit.Buffer { return buffer.Add(b.length * kit.Double) }

// A chunk is a range of n indices that starts at first. They index samples, or sometimes items.
type chunk struct{ first, n int }

// offset returns the position of the chunk's start in an array of doubles, in bytes.
func (c chunk) offset() int { return c.first * kit.Double }

// bytes returns the size of the DMA of a chunk of doubles, which moves whole quadwords.
func (c chunk) bytes() int { return cellmodel.RoundUp(c.n*kit.Double, kit.Quadword) }

// chunks cuts the indices below n into chunks of the given length. The last chunk may be shorter.
func chunks(n, length int) (list []chunk) {
	for first := 0; first < n; first += length {
		list = append(list, chunk{first: first, n: min(length, n-first)})
	}
	return list
}
