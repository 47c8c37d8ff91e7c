package codec

// These are the routines that an SPE's control code calls. Each SPE has its own variables, and is given only those of
// the direction that it works in.
var (
	deflater Deflater
	inflater Inflater
)

// Initialise is empty. An SPE's first call of any routine makes the package's tables. Control code calls this one
// first, so that later calls take the same time on any SPE.
func Initialise() {}

func StartDeflate(level int) { deflater.Start(level) }
func DeflateCRC() uint32     { return deflater.CRC() }

func DeflateReference(buffer []byte, n int, e Ending) int {
	return deflate[reference](&deflater, buffer, n, e)
}
func DeflateSIMD(buffer []byte, n int, e Ending) int { return deflate[simd](&deflater, buffer, n, e) }
func DeflateUnrolled(buffer []byte, n int, e Ending) int {
	return deflate[unrolled](&deflater, buffer, n, e)
}

func StartInflate(skip int)      { inflater.Start(skip) }
func Feed(data []byte, e Ending) { inflater.Feed(data, e != More) }
func InflateCRC() uint32         { return inflater.CRC() }

func InflateReference(out []byte) uint32 { return pack(inflate[reference](&inflater, out)) }
func InflateSIMD(out []byte) uint32      { return pack(inflate[simd](&inflater, out)) }
func InflateUnrolled(out []byte) uint32  { return pack(inflate[unrolled](&inflater, out)) }

// statusBits is the size of the status in a packed word, below the count.
const statusBits = 8

// pack makes the one word that a routine can return.
func pack(n int, status Status) uint32 { return uint32(n)<<statusBits | uint32(status) }

// Unpack returns the two results of a routine that inflates.
func Unpack(word uint32) (int, Status) {
	return int(word >> statusBits), Status(lowBits(word, statusBits))
}
