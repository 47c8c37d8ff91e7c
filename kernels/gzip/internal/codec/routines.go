package codec

// This file has the entry points that package gzipcell calls on an SPE, one of the Cell's vector cores.

// Each SPE has its own copy of these variables, and its program includes only the one that it uses.
var (
	deflater Deflater
	inflater Inflater
)

// Initialise is empty. An SPE's first call of any routine makes the package's tables. Package gzipcell calls this one
// first, so that the time to make them is not charged to whichever block an SPE happens to take first.
func Initialise() {}

// StartDeflate calls [Deflater.Start].
func StartDeflate(level int) { deflater.Start(level) }

// DeflateCRC calls [Deflater.CRC].
func DeflateCRC() uint32 { return deflater.CRC() }

// DeflateReference is [Deflater.Deflate] with the plain loops.
func DeflateReference(buffer []byte, n int, e Ending) int {
	return deflate[reference](&deflater, buffer, n, e)
}

// DeflateSIMD is [Deflater.Deflate] with the vector loops.
func DeflateSIMD(buffer []byte, n int, e Ending) int { return deflate[simd](&deflater, buffer, n, e) }

// DeflateUnrolled is [Deflater.Deflate] with the unrolled vector loops.
func DeflateUnrolled(buffer []byte, n int, e Ending) int {
	return deflate[unrolled](&deflater, buffer, n, e)
}

// StartInflate calls [Inflater.Start].
func StartInflate(skip int) { inflater.Start(skip) }

// Feed calls [Inflater.Feed]. Unless e is More, no input follows data.
func Feed(data []byte, e Ending) { inflater.Feed(data, e != More) }

// InflateCRC calls [Inflater.CRC].
func InflateCRC() uint32 { return inflater.CRC() }

// InflateReference is [Inflater.Inflate] with the plain loops. [Unpack] decodes its result.
func InflateReference(out []byte) uint32 { return pack(inflate[reference](&inflater, out)) }

// InflateSIMD is InflateReference with the vector loops.
func InflateSIMD(out []byte) uint32 { return pack(inflate[simd](&inflater, out)) }

// InflateUnrolled is InflateReference with the unrolled vector loops.
func InflateUnrolled(out []byte) uint32 { return pack(inflate[unrolled](&inflater, out)) }

// statusBits is the size of the status in a packed word, below the count.
const statusBits = 8

// pack combines a count of bytes and a status, since a routine can return only one word.
func pack(n int, status Status) uint32 { return uint32(n)<<statusBits | uint32(status) }

// Unpack returns the count of bytes and the status in the result of a routine that inflates.
func Unpack(word uint32) (int, Status) {
	return int(word >> statusBits), Status(lowBits(word, statusBits))
}
