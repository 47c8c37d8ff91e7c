package codec

// loops are the hot loops, which each variant implements differently. The variant is a type parameter, so that the
// SPU's code calls the loops directly.
type loops interface {
	// checksum extends a CRC-32 over more data, whose address must be a multiple of 16.
	checksum(crc uint32, data []byte) uint32
	// slide copies positions in the deflater's window, subtracting Chunk from each, as the window has moved on by a
	// chunk. Positions that have left the window become 0. The slices must be aligned to 16 bytes, and hold a multiple
	// of 32 positions.
	slide(to, from []uint16)
	// search returns the longest match for a position among the candidates that the level tries, and the nearest if
	// there is a tie. If no match is longer than toBeat, the result's length is toBeat.
	search(d *Deflater, at, toBeat int) match
	// repeat writes a match to the inflater's window, and may overwrite up to a quadword after the match.
	repeat(f *Inflater, at, distance, length int)
	// readCommonTokens is the variant's fast path, if it has one: it reads tokens until it meets one that it cannot
	// handle. It takes and returns the bit of the input and the position in the window.
	readCommonTokens(f *Inflater, bit, at int) (nextBit, nextAt int)
}

// reference implements [loops] in plain Go, a byte at a time.
type reference struct{}

// Polynomial is the polynomial of gzip's CRC-32, with the highest power in the lowest bit and x³² left out.
const Polynomial = 0xedb88320

// remainders is the CRC's look-up table: the remainder of each byte.
var remainders [256]uint32

func init() {
	for b := range remainders {
		r := uint32(b)
		for range 8 {
			ifOdd := -(r & 1) // all ones, or none
			r = (r >> 1) ^ (Polynomial & ifOdd)
		}
		remainders[b] = r
	}
}

func (reference) checksum(crc uint32, data []byte) uint32 {
	register := ^crc
	for _, b := range data {
		register = remainders[byte(register)^b] ^ (register >> 8)
	}
	return ^register
}

func (reference) slide(to, from []uint16) {
	for i, position := range from {
		to[i] = max(position, Chunk) - Chunk
	}
}

// search compares each candidate a byte at a time. The candidates are the earlier positions with the same hash, which
// d.earlier links into a chain that ends at position 0.
func (reference) search(d *Deflater, at, toBeat int) match {
	best := match{length: toBeat}
	maxLength := d.maxLength(at)
	from := int(d.earlier[at])
	for tries := d.depth; tries > 0 && from != 0; tries-- {
		// Test first the byte that a candidate needs in order to beat the best match. Most candidates fail there.
		if d.window[from+best.length] == d.window[at+best.length] {
			length := 0
			for length < maxLength && d.window[from+length] == d.window[at+length] {
				length++
			}
			if length > best.length {
				best = match{length: length, from: from}
				if length >= min(d.enough, maxLength) {
					break
				}
			}
		}
		from = int(d.earlier[from])
	}
	return best
}

func (reference) repeat(f *Inflater, at, distance, length int) {
	for i := at; i < at+length; i++ {
		f.window[i] = f.window[i-distance]
	}
}

func (reference) readCommonTokens(_ *Inflater, bit, at int) (int, int) { return bit, at }
