package codec

// loops are the hot loops, of which each variant has its own. They are a type parameter, so that the SPU's code for a
// variant calls its own directly.
type loops interface {
	// checksum returns a CRC-32 with more data, which start at a multiple of 16.
	checksum(crc uint32, data []byte) uint32
	// slide copies places of the deflater's window, as they are once it has moved on by a chunk. Those that have left
	// it become 0.
	slide(to, from []uint16)
	// search returns the nearest of the longest matches for a place, among the candidates that the level tries. If none
	// is longer than beat, that is the result's length.
	search(d *Deflater, at, beat int) match
	// repeat writes a match to the inflater's window, and may spoil up to a quadword after it.
	repeat(f *Inflater, at, distance, length int)
	// readCommonTokens reads tokens for as long as the variant has a quick way for them, which may be none. It takes
	// and returns the bit of the input and the place in the window.
	readCommonTokens(f *Inflater, bit, at int) (nextBit, nextAt int)
}

// reference is plain Go, which works a byte at a time.
type reference struct{}

// Polynomial is that of gzip's CRC-32, with the highest power in the lowest bit and x³² left out.
const Polynomial = 0xedb88320

// remainders has what each byte leaves in the CRC's register.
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
	for i, place := range from {
		to[i] = max(place, Chunk) - Chunk
	}
}

func (reference) search(d *Deflater, at, beat int) match {
	best := match{length: beat}
	maxLength := d.maxLength(at)
	from := int(d.earlier[at])
	for tries := d.depth; tries > 0 && from != 0; tries-- {
		// Most candidates differ in the byte that would make them the best.
		if d.window[from+best.length] == d.window[at+best.length] {
			length := 0
			for length < maxLength && d.window[from+length] == d.window[at+length] {
				length++
			}
			if length > best.length {
				best = match{length, from}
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
