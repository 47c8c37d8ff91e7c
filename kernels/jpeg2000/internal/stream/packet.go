package stream

import (
	"fmt"
	"math/bits"

	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
)

// A packet is one layer of one precinct (sections B.9 and B.10): a header that says how many passes and bytes each
// block adds, and then those bytes. We write one layer, and read any number.

// firstLengthBits is a block's initial lengthBits, which packet headers may then raise.
const firstLengthBits = 3

// passFields are the widths of the fields that give a block's number of passes, less one. A field that is all ones is
// followed by the next field, and the count is their sum.
var passFields = [...]int{1, 1, 2, 5, 7}

// makeTrees gives a grid its tag trees, unless it has them.
func (g *grid) makeTrees() {
	if g.layers == nil {
		g.layers = newTagTree(g.size)
		g.skipped = newTagTree(g.size)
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
	defer w.endHeader()
	if p.isEmpty() {
		w.writeBit(0)
		return
	}
	w.writeBit(1)
	for i := range p {
		s.writeGrid(w, &p[i])
	}
}

// writeGrid writes one band's part of a packet header. For each block it says whether the packet includes the block,
// and if so gives the skipped bit planes, the number of passes and the length of the code.
func (s *Stream) writeGrid(w *bitWriter, g *grid) {
	const onlyLayer = 0
	g.makeTrees()
	g.layers.reset()
	g.skipped.reset()
	for i := range g.blocks {
		b := &g.blocks[i]
		if b.Passes > 0 {
			g.layers.set(i, onlyLayer)
			g.skipped.set(i, s.mostBitPlanes(b.Band)-b.BitPlanes)
		}
	}
	for i := range g.blocks {
		b := &g.blocks[i]
		g.layers.write(w, i, onlyLayer+1) // a block with no passes has no value, so is coded as not yet included
		if b.Passes == 0 {
			continue
		}
		g.skipped.write(w, i, s.mostBitPlanes(b.Band))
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
		field := r.read(width)
		passes += field
		if field < (1<<width)-1 {
			break
		}
	}
	return passes
}

// A packetReader reads packets, and appends their bytes to the codes of the stream's blocks.
type packetReader struct {
	*Stream
	bitReader
	additions []addition // of the present packet
}

// An addition is the number of bytes that a packet adds to a block's code.
type addition struct {
	block *Block
	bytes int
}

// maxVisits limits the product of the numbers of layers and blocks. Reading the headers can take that much work however
// short they are.
const maxVisits = 1 << 25

// readPackets reads all of a tile's packets. They are ordered by layer and then by resolution, or the other way round
// if byResolution is set.
func (s *Stream) readPackets(data []byte, layers int, byResolution bool) error {
	if layers*len(s.Blocks) > maxVisits {
		return fmt.Errorf("it has %d layers of %d code blocks, and the limit on their product is %d",
			layers, len(s.Blocks), maxVisits)
	}
	r := packetReader{Stream: s, bitReader: bitReader{bytes: data}}
	for i := range layers * len(s.resolutions) {
		layer, resolution := i/len(s.resolutions), i%len(s.resolutions)
		if byResolution {
			layer, resolution = i%layers, i/layers
		}
		for _, p := range s.resolutions[resolution] {
			if err := r.readPacket(p, layer); err != nil {
				return err
			}
		}
	}
	if len(r.bytes) > 0 {
		return damaged("%d bytes follow the last packet", len(r.bytes))
	}
	return nil
}

// readPacket reads a precinct's packet of one layer: the header, and then the bytes that the header announces.
func (r *packetReader) readPacket(p precinct, layer int) error {
	r.additions = r.additions[:0]
	hasBlocks := r.read(1) == 1
	if hasBlocks {
		for i := range p {
			if err := r.readGrid(&p[i], layer); err != nil {
				return err
			}
		}
	}
	r.endHeader()
	if r.overran {
		return damaged("a packet's header runs past the end of the data")
	}
	for _, a := range r.additions {
		if a.bytes > len(r.bytes) {
			return damaged("a packet runs past the end of the data")
		}
		code := r.bytes[:a.bytes:a.bytes] // with no spare capacity, so that append cannot overwrite the file
		r.bytes = r.bytes[a.bytes:]
		if len(a.block.Code) > 0 {
			code = append(a.block.Code, code...)
		}
		a.block.Code = code
	}
	return nil
}

// readGrid reads one band's part of a packet header, and adds to r.additions.
func (r *packetReader) readGrid(g *grid, layer int) error {
	g.makeTrees()
	for i := range g.blocks {
		b := &g.blocks[i]
		included := r.readInclusion(g, i, layer)
		if !included {
			continue
		}
		if b.Passes == 0 { // this is the first layer that includes the block
			most := r.mostBitPlanes(b.Band)
			skipped := g.skipped.read(&r.bitReader, i, most)
			b.BitPlanes = most - skipped
			b.lengthBits = firstLengthBits
		}
		if err := r.readAddition(b); err != nil {
			return err
		}
	}
	return nil
}

// readInclusion reports whether a layer adds to a grid's i'th block. A tag tree gives the first layer that does. Each
// later layer has one bit for the block.
func (r *packetReader) readInclusion(g *grid, i, layer int) bool {
	if g.blocks[i].Passes > 0 {
		return r.read(1) == 1
	}
	return g.layers.read(&r.bitReader, i, layer+1) <= layer
}

// readAddition reads how many passes and bytes the packet adds to a block.
func (r *packetReader) readAddition(b *Block) error {
	const mostLengthBits = 24 // ample for any block; it stops a damaged header from widening the field without end
	passes := readPasses(&r.bitReader)
	b.Passes += passes
	for b.lengthBits <= mostLengthBits && r.read(1) == 1 {
		b.lengthBits++
	}
	bytes := r.read(b.lengthBits + log2(passes))
	switch {
	case b.BitPlanes > coder.MaxBitPlanes:
		return unsupported(fmt.Sprintf("coefficients of over %d bits", coder.MaxBitPlanes))
	case b.Passes > coder.Passes(b.BitPlanes):
		return damaged("a code block has %d passes for %d bit planes", b.Passes, b.BitPlanes)
	case b.lengthBits > mostLengthBits || len(b.Code)+bytes > coder.MaxBytes:
		return damaged("a code block is too long")
	}
	r.additions = append(r.additions, addition{b, bytes})
	return nil
}
