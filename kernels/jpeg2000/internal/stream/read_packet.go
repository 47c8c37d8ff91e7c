package stream

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
)

// A packetReader reads packets, and appends their bytes to the codes of the stream's blocks.
type packetReader struct {
	*Stream
	bitReader
	additions []addition // of the current packet
}

// An addition is the number of bytes that a packet adds to a block's code.
type addition struct {
	block *Block
	bytes int
}

// maxVisits limits the product of the numbers of layers and blocks. Reading the headers can take that much work however
// short they are. The limit is a choice, which leaves 64 layers to an image of the most blocks.
const maxVisits = 64 * maxBlocks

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
	hasBlocks := r.readFlag()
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
		a.block.Code = extend(a.block.Code, r.bytes[:a.bytes])
		r.bytes = r.bytes[a.bytes:]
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
		return r.readFlag()
	}
	firstLayer := g.inclusion.read(&r.bitReader, i, layer+1)
	return firstLayer <= layer
}

// readAddition reads how many passes and bytes the packet adds to a block.
func (r *packetReader) readAddition(b *Block) error {
	const mostLengthBits = 24 // ample for any block; it stops a damaged header from widening the field without end
	passes := readPasses(&r.bitReader)
	b.Passes += passes
	// The length field has b.lengthBits bits, and one more for each doubling of the passes. Before it, each 1 bit adds
	// one to b.lengthBits, and a 0 bit ends them (the standard's section B.10.7.1).
	for b.lengthBits <= mostLengthBits {
		wider := r.readFlag()
		if !wider {
			break
		}
		b.lengthBits++
	}
	fieldBits := b.lengthBits + log2(passes)
	bytes := r.read(fieldBits)
	switch {
	case b.BitPlanes > coder.MaxBitPlanes:
		return unsupported(fmt.Sprintf("coefficients of over %d bits", coder.MaxBitPlanes))
	case b.Passes > coder.Passes(b.BitPlanes):
		return damaged("a code block has %d passes for %d bit planes", b.Passes, b.BitPlanes)
	case b.lengthBits > mostLengthBits || len(b.Code)+bytes > coder.MaxBytes:
		return damaged("a code block is too long")
	}
	r.additions = append(r.additions, addition{block: b, bytes: bytes})
	return nil
}
