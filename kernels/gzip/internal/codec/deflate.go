package codec

// An Ending says what follows a chunk.
type Ending int

const (
	More   Ending = iota // another chunk
	Flush                // another stream, which is compressed independently and starts at the next byte
	Finish               // nothing
)

const (
	// line is the size of a cache line, and the alignment at which DMA is fastest. Output comes in whole lines
	// until a stream ends.
	line = 128
	// Room is the size of the buffer that a chunk is compressed in. Beyond the chunk's size, it has a line for the
	// output kept back from the previous chunk, and a line that covers Growth.
	Room = Chunk + 2*line
	// Growth is the most bytes by which compression can enlarge a chunk. At worst the chunk is stored and then flushed,
	// which takes the headers of two stored blocks. The first may start within a byte, and so need one byte more.
	Growth = 2*storedHeaderBytes + 1
	// storedHeaderBytes is the size of a stored block's header that starts at a whole byte: a byte for the type and its
	// padding, and then the two lengths.
	storedHeaderBytes = 1 + 2*storedLengthBits/8

	// hashBits is the size of an index of the hash table. It is a choice: a larger table gives shorter chains, but
	// takes more of the local store, and longer to slide.
	hashBits = 13
	// hashedBytes is how many bytes a hash covers, and so the shortest match that is looked for.
	hashedBytes = 4
	// quadword is the size of an SPU vector, in bytes.
	quadword = 16
)

// Chunks returns the number of chunks in a stream of the given size. An empty stream has one chunk.
func Chunks(bytes int) int {
	return max((bytes+Chunk-1)/Chunk, 1) // not round.Pieces, which SPU code cannot import
}

// ChunkOf returns the size and the ending of chunk i of a stream of the given size. The argument last says that no
// other stream follows.
func ChunkOf(bytes, i int, last bool) (int, Ending) {
	rest := bytes - i*Chunk
	switch {
	case rest > Chunk:
		return Chunk, More
	case last:
		return rest, Finish
	}
	return rest, Flush
}

// An effort holds the limits of one compression level's search for matches. In zlib they are max_chain, nice_length and
// max_lazy.
type effort struct {
	depth  int // the most candidates to try at one position; even, since the unrolled search tries them in pairs
	enough int // a match of this length ends the search; at least a quadword
	lazy   int // after a match shorter than this, the next position is searched for a longer one; 0 for never
}

// efforts has the effort of each level from 1 to 9. The values are our choices, not zlib's; they trade time for size.
var efforts = [9]effort{
	{depth: 2, enough: 16},
	{depth: 4, enough: 16},
	{depth: 8, enough: 32},
	{depth: 8, enough: 32, lazy: 8},
	{depth: 16, enough: 32, lazy: 16},
	{depth: 32, enough: 128, lazy: 16},
	{depth: 64, enough: 128, lazy: 32},
	{depth: 256, enough: longestMatch, lazy: 128},
	{depth: 1024, enough: longestMatch, lazy: longestMatch},
}

// A Deflater compresses one stream at a time. Each chunk becomes one block, whose matches reach into the chunk before.
type Deflater struct {
	// window holds the previous chunk, then the current chunk up to end, then a quadword of zeros for the vector
	// loads that pass end. One more quadword is spare. A position is an index in window.
	window [2*Chunk + 2*quadword]byte
	end    int
	// latest and earlier are the hash chains, zlib's head and prev. latest gives the last position with each hash, and
	// earlier leads from a position to the previous position with the same hash. Position 0 ends a chain. earlier[0] is
	// always 0, so a search may step past the end.
	latest  [1 << hashBits]uint16
	earlier [2 * Chunk]uint16

	depth, enough, lazy int    // the level's effort; as a struct it compiles to slower SPU code
	started             bool   // the window has a chunk of this stream
	crc                 uint32 // of the stream's input so far

	block block // the current chunk, as tokens
	// kept holds the output after the last whole line, which goes out with the next chunk. pending is the writer's
	// state at the end of that output.
	kept    [line]byte
	pending bitWriter
}

// Start begins a stream, at a level from 1 to 9.
func (d *Deflater) Start(level int) {
	chosen := efforts[level-1]
	d.depth = chosen.depth
	d.enough = chosen.enough
	d.lazy = chosen.lazy
	d.started = false
	d.crc = 0
	d.pending = bitWriter{}
	clear(d.latest[:])
	d.earlier[0] = 0
}

// Deflate compresses the first n bytes of buffer in place, and returns the number of bytes of output. The buffer must
// be [Room] bytes long. Every chunk but a stream's last must have [Chunk] bytes.
func (d *Deflater) Deflate(buffer []byte, n int, ending Ending) int {
	return deflate[reference](d, buffer, n, ending)
}

// CRC returns the checksum of the stream's input so far.
func (d *Deflater) CRC() uint32 { return d.crc }

// deflate is [Deflater.Deflate], with the loops of one variant. It slides the window and the hash chains back by a
// chunk, adds the new chunk to both, parses the chunk into tokens, and writes them as a block.
func deflate[L loops](d *Deflater, buffer []byte, n int, ending Ending) int {
	var hot L
	if d.started {
		copy(d.window[:Chunk], d.window[Chunk:])
		hot.slide(d.earlier[:Chunk], d.earlier[Chunk:])
		hot.slide(d.latest[:], d.latest[:])
	}
	d.started = true
	d.end = Chunk + n
	chunk := d.window[Chunk:d.end]
	copy(chunk, buffer)
	clear(d.window[d.end:][:quadword])
	d.crc = hot.checksum(d.crc, chunk)
	d.link()
	parse[L](d)

	w := d.pending
	copy(buffer, d.kept[:w.bytes])
	w = d.block.write(w, buffer, chunk, ending == Finish)
	if ending == Flush { // an empty stored block ends at a whole byte
		const final = false
		w = writeStored(w, buffer, chunk[:0], final)
	}
	if ending != More {
		return w.aligned(buffer).bytes
	}
	return d.keepBack(w, buffer)
}

// keepBack saves the writer, and any output after the last whole line, for the next chunk. It returns the number of
// bytes in the whole lines.
func (d *Deflater) keepBack(w bitWriter, buffer []byte) int {
	whole := w.bytes &^ (line - 1)
	w.bytes = copy(d.kept[:], buffer[whole:w.bytes])
	d.pending = w
	return whole
}

// link adds each position of the chunk to the chain of its hash, except the last few positions, which have too few
// bytes after them to hash.
func (d *Deflater) link() {
	const multiplier = 0x9e3779b1               // for Fibonacci hashing: a prime near 2³² over the golden ratio
	unhashed := max(d.end-hashedBytes+1, Chunk) // the first of those last positions
	recent := uint32(0)                         // the latest four bytes
	for _, b := range d.window[Chunk:][:hashedBytes-1] {
		recent = recent<<8 | uint32(b)
	}
	for at := Chunk; at < unhashed; at++ {
		recent = recent<<8 | uint32(d.window[at+hashedBytes-1])
		hash := (recent * multiplier) >> (32 - hashBits)
		d.earlier[at] = d.latest[hash]
		d.latest[hash] = uint16(at)
	}
	clear(d.earlier[unhashed:d.end])
}

// A match says that the length bytes at some position repeat the bytes at the earlier position from.
type match struct{ length, from int }

// noMatch is the length that stands for no match: one less than the shortest that is looked for.
const noMatch = hashedBytes - 1

// parse turns the chunk into literals and matches, in d.block. It matches lazily, as zlib does: if the next position
// has a longer match, the byte at this position becomes a literal.
func parse[L loops](d *Deflater) {
	var hot L
	b := &d.block
	b.reset()
	for at := Chunk; at < d.end; {
		best := hot.search(d, at, noMatch)
		if best.length == noMatch {
			b.addLiteral(d.window[at])
			at++
			continue
		}
		for best.length < d.lazy {
			next := hot.search(d, at+1, best.length)
			if next.length == best.length { // the next position has no longer match
				break
			}
			b.addLiteral(d.window[at])
			at++
			best = next
		}
		b.addMatch(best.length, at-best.from)
		at += best.length
	}
}

// maxLength returns the greatest length that a match at a position could have.
func (d *Deflater) maxLength(at int) int { return min(d.end-at, longestMatch) }
