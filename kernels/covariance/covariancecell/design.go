package covariancecell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// code is how a variant's loops are written. They are on doubles, and unrolled into
// separate sums, which no [kit.Style] describes.
type code struct {
	variant   string
	lanes     int  // samples in a value
	unroll    int  // values in a trip, each with a sum of its own
	inline    bool // Kendall's sign is not a call
	symmetric bool // Kendall visits most pairs of samples in one order only
	timing    isa.Timing
}

func codeFor(e kernels.Experiment) code {
	c := code{
		variant: e.Variant(),
		lanes:   2,
		unroll:  8,
		inline:  e.Case() != "kendall",
		timing:  e.Machine.SPU.Timing(),
	}
	switch c.variant {
	case "reference":
		c.lanes = 1
		c.unroll = 1
	case "simd":
		c.unroll = 1
	case "tuned":
		c.inline = true
		c.symmetric = e.Case() != "pearson"
	}
	return c
}

// bufferCount is the number of buffers for samples that an SPE has.
const bufferCount = 3

// A blocking is the sizes of an SPE's buffers. Each holds some of one
// item's samples, and then that item's mean.
type blocking struct {
	length int // the samples in a buffer
	strip  int // the most sums that are held at once, an even number
}

// blockingFor returns the usual sizes, halved until they fit the machine's local store.
func blockingFor(m *machine.Machine) blocking {
	const routineRoom = 10 << 10 // bytes
	b := blocking{length: 8192, strip: 1024}
	for b.storeBytes()+routineRoom > cellmodel.UsableStore(m) {
		b.length /= 2
		b.strip /= 2
	}
	return b
}

func (b blocking) bufferBytes() int { return b.length*doubleBytes + kit.Quadword }

// storeBytes is the size of the buffers, and of a strip's sums and results.
func (b blocking) storeBytes() int {
	perSum := kit.Quadword + doubleBytes
	return bufferCount*b.bufferBytes() + b.strip*perSum
}

// mean returns the part of a buffer that holds the mean, in both lanes.
func (b blocking) mean(buffer kit.Buffer) kit.Buffer { return buffer.Add(b.length * doubleBytes) }

// A chunk is a run of samples, or of other doubles.
type chunk struct{ first, n int }

func (c chunk) offset() int { return c.first * doubleBytes }
func (c chunk) bytes() int  { return cellmodel.RoundUp(c.n*doubleBytes, kit.Quadword) }

// chunks cuts n doubles into runs of a length, but for the last.
func chunks(n, length int) (list []chunk) {
	for first := 0; first < n; first += length {
		list = append(list, chunk{first: first, n: min(length, n-first)})
	}
	return list
}
