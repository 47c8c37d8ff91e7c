package codec

// An Ending says what follows a chunk.
type Ending int

const (
	More   Ending = iota // another chunk
	Flush                // a stream that is compressed apart, and starts at the next byte
	Finish               // nothing
)

const (
	// line is the unit of output until a stream ends, so that DMA stays aligned.
	line = 128
	// Room is the size of the buffer that a chunk is compressed in: it holds what was kept back, and a stored block.
	Room = Chunk + 2*line
	// Growth is the most bytes that a chunk gains: the headers of a stored block and of a flush.
	Growth = 11

	hashBits = 13
	// hashed is how many bytes a hash covers, and so the shortest match that is looked for.
	hashed = 4
	// quadword is the bytes in a vector.
	quadword = 16
)

// Chunks is the number of chunks in a stream of some bytes. An empty stream has one.
func Chunks(bytes int) int { return max((bytes+Chunk-1)/Chunk, 1) }

// ChunkOf returns the size and the ending of chunk i of a stream, which may be the last of several.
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

// An effort is how hard one level looks for matches.
type effort struct {
	depth  int // candidates to try at one place; even
	enough int // a match so long ends the search; at least a quadword
	lazy   int // a shorter match waits to see if the next place has a longer one
}

// efforts are those of levels 1 to 9.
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
	// window holds the chunk before, then this one up to end, then a quadword of zeros. A place is an index in it.
	window [2*Chunk + 2*quadword]byte
	end    int
	// latest is the last place with each hash, and earlier leads from a place to the one before it with the same hash.
	// Place 0 stands for none.
	latest  [1 << hashBits]uint16
	earlier [2 * Chunk]uint16

	depth, enough, lazy int  // the level's effort
	started             bool // the window has a chunk of this stream
	crc                 uint32

	block block
	// kept is the output after the last whole line, and pending the bits after that.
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

// Deflate compresses the first n bytes of a buffer that has [Room], and returns how many bytes of output it has left in
// their place. Every chunk but a stream's last must be whole.
func (d *Deflater) Deflate(buffer []byte, n int, ending Ending) int {
	return deflate[reference](d, buffer, n, ending)
}

// CRC is the checksum of the stream's input so far.
func (d *Deflater) CRC() uint32 { return d.crc }

// deflate is [Deflater.Deflate], with the loops of one variant.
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
		w = writeStored(w, buffer, chunk[:0], false)
	}
	if ending != More {
		return w.aligned(buffer).bytes
	}
	whole := w.bytes &^ (line - 1)
	w.bytes = copy(d.kept[:], buffer[whole:w.bytes])
	d.pending = w
	return whole
}

// link puts each place of the chunk on the chain of its hash, but for the last few, which have too few bytes.
func (d *Deflater) link() {
	const scatter = 0x9e3779b1 // 2³² over the golden ratio
	last := max(d.end-hashed+1, Chunk)
	recent := uint32(0) // the latest four bytes
	for _, b := range d.window[Chunk:][:hashed-1] {
		recent = recent<<8 | uint32(b)
	}
	for at := Chunk; at < last; at++ {
		recent = recent<<8 | uint32(d.window[at+hashed-1])
		hash := (recent * scatter) >> (32 - hashBits)
		d.earlier[at] = d.latest[hash]
		d.latest[hash] = uint16(at)
	}
	clear(d.earlier[last:d.end])
}

// A match says that the bytes at some place repeat those from an earlier one.
type match struct{ length, from int }

// noMatch is the length that stands for no match: one less than the shortest that is looked for.
const noMatch = hashed - 1

// parse turns the chunk into literals and matches.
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
			if next.length == best.length {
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

// maxLength is the length of the longest match that a place could have.
func (d *Deflater) maxLength(at int) int { return min(d.end-at, longestMatch) }
