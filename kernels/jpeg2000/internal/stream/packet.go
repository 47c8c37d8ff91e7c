package stream

import "math/bits"

// A packet is one layer of one precinct (sections B.9 and B.10 of the standard): a header that says how many passes and
// bytes each block adds, and then those bytes. This package writes one layer, and reads any number.

// firstLengthBits is a block's initial lengthBits, which packet headers may then raise.
const firstLengthBits = 3

// passFields are the widths of the fields that give a block's number of passes, less one. A field that is all ones is
// followed by the next field, if there is one, and the count is their sum.
var passFields = [...]int{1, 1, 2, 5, 7}

// makeTrees gives a grid its tag trees, unless it has them.
func (g *grid) makeTrees() {
	if g.inclusion == nil {
		g.inclusion = newTagTree(g.count)
		g.skipped = newTagTree(g.count)
	}
}

// packetBytes returns the size of what appendPackets would append.
func (s *Stream) packetBytes() int {
	var w bitWriter
	for _, precincts := range s.resolutions {
		for _, p := range precincts {
			s.writeHeader(&w, p)
		}
	}
	bytes := len(w.bytes)
	for i := range s.Blocks {
		bytes += len(s.Blocks[i].Code)
	}
	return bytes
}

// appendPackets appends every packet to a file, from the lowest resolution up.
func (s *Stream) appendPackets(file []byte) []byte {
	w := bitWriter{bytes: file}
	for _, precincts := range s.resolutions {
		for _, p := range precincts {
			s.writeHeader(&w, p)
			for _, g := range p {
				for i := range g.blocks {
					w.bytes = append(w.bytes, g.blocks[i].Code...)
				}
			}
		}
	}
	return w.bytes
}

// isEmpty reports whether no block of the precinct has any pass.
func (p precinct) isEmpty() bool {
	for _, g := range p {
		for i := range g.blocks {
			if g.blocks[i].Passes > 0 {
				return false
			}
		}
	}
	return true
}

// writeHeader writes the header of a precinct's packet.
func (s *Stream) writeHeader(w *bitWriter, p precinct) {
	hasPasses := !p.isEmpty()
	w.writeFlag(hasPasses)
	if hasPasses {
		for i := range p {
			s.writeGrid(w, &p[i])
		}
	}
	w.endHeader()
}

// writeGrid writes one band's part of a packet header. For each block it says whether the packet includes the block,
// and if so gives the skipped bit planes, the number of passes and the length of the code.
func (s *Stream) writeGrid(w *bitWriter, g *grid) {
	const (
		layers    = 1
		onlyLayer = 0
	)
	g.makeTrees()
	g.inclusion.reset()
	g.skipped.reset()
	for i := range g.blocks {
		b := &g.blocks[i]
		if b.Passes > 0 {
			g.inclusion.set(i, onlyLayer)
			g.skipped.set(i, s.mostBitPlanes(b.Band)-b.BitPlanes)
		}
	}
	for i := range g.blocks {
		b := &g.blocks[i]
		g.inclusion.write(w, i, layers) // a block with no passes has no value, so is coded as not yet included
		if b.Passes == 0 {
			continue
		}
		// A tag tree codes a value in full if it is below the limit, and a block with passes never skips every plane.
		limit := s.mostBitPlanes(b.Band)
		g.skipped.write(w, i, limit)
		writePasses(w, b.Passes)
		writeLength(w, len(b.Code), b.Passes)
	}
}

// writeLength writes the length of a block's code. The width of that field comes first: a 1 for each bit beyond the
// default width, and then a 0.
func writeLength(w *bitWriter, bytes, passes int) {
	width := firstLengthBits + log2(passes)
	for bytes>>width != 0 {
		w.writeBit(1)
		width++
	}
	w.writeBit(0)
	w.write(bytes, width)
}

// log2 returns the base-2 logarithm of n, rounded down.
func log2(n int) int { return bits.Len(uint(n)) - 1 }

// writePasses writes a number of passes, which is at least 1, in passFields.
func writePasses(w *bitWriter, passes int) {
	rest := passes - 1
	for _, width := range passFields {
		ones := (1 << width) - 1
		w.write(min(rest, ones), width)
		if rest < ones {
			return
		}
		rest -= ones
	}
}

// readPasses is the inverse of writePasses.
func readPasses(r *bitReader) int {
	passes := 1
	for _, width := range passFields {
		ones := (1 << width) - 1
		field := r.read(width)
		passes += field
		if field < ones {
			break
		}
	}
	return passes
}
