// Package gzip reads and writes gzip files (RFC 1952) whose blocks can be worked on in parallel.
//
// [Compress] deflates each block of its input independently, and lists the blocks' compressed sizes in the header's
// extra field, as Kang and Bader's zlib for the Cell does. Any other reader skips that index and sees one stream.
// [Open] takes files with or without an index, and [File.Decompress] inflates their members and blocks in parallel.
package gzip

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
)

const (
	// MaxBytes is the limit on the plain (uncompressed) data.
	MaxBytes = bytesize.GiB
	// MinLevel and MaxLevel bound the effort of compression.
	MinLevel, MaxLevel = 1, 9
	// MinBlock and MaxBlock bound the size of a block, in bytes. The range is Kang and Bader's.
	MinBlock, MaxBlock = 100 * bytesize.KiB, 900 * bytesize.KiB
)

// Options say how to compress.
type Options struct {
	Level int // from 1, the quickest, to 9
	Block int // bytes of plain data in each block, from MinBlock to MaxBlock
}

// A Piece is one block, compressed.
type Piece struct {
	Deflated []byte // ends at a whole byte, so pieces can be joined
	Sum             // of the block's plain data
}

// Blocks cuts data into blocks of size bytes, of which the last may be short. Empty data are one empty block.
func Blocks(data []byte, size int) [][]byte {
	if len(data) == 0 {
		return [][]byte{nil}
	}
	return slices.Collect(slices.Chunk(data, size))
}

// Compress returns data as a gzip file, which does not depend on the number of threads. If threads is 0 it uses every
// core. It panics if the data or an option is beyond its limits.
func Compress(data []byte, o Options, threads int) []byte {
	validLevel := MinLevel <= o.Level && o.Level <= MaxLevel
	validBlock := MinBlock <= o.Block && o.Block <= MaxBlock
	if len(data) > MaxBytes || !validLevel || !validBlock {
		panic(fmt.Sprintf("gzip: cannot compress %d bytes with %+v", len(data), o))
	}
	blocks := Blocks(data, o.Block)
	pieces := make([]Piece, len(blocks))
	const grain = 1 // the fewest blocks for a thread
	deflaters := make([]codec.Deflater, parallel.Threads(threads, len(blocks), grain))
	parallel.For(threads, len(blocks), blocks, func(blocks [][]byte, worker, i int) {
		last := i == len(blocks)-1
		pieces[i] = deflate(&deflaters[worker], blocks[i], o.Level, last)
	})
	return Assemble(pieces)
}

// deflate compresses one block, a chunk at a time. The argument last says that the block ends the file.
func deflate(d *codec.Deflater, block []byte, level int, last bool) Piece {
	var buffer [codec.Room]byte // holds a chunk, and then the chunk's output
	var deflated []byte
	d.Start(level)
	for i := range codec.Chunks(len(block)) {
		n, ending := codec.ChunkOf(len(block), i, last)
		copy(buffer[:n], block[i*codec.Chunk:])
		written := d.Deflate(buffer[:], n, ending)
		deflated = append(deflated, buffer[:written]...)
	}
	return Piece{Deflated: deflated, Sum: Sum{Bytes: len(block), CRC: d.CRC()}}
}

// Assemble returns a gzip file of one member, which has the pieces and their index. The index must fit the 64 KiB of
// a header's extra field, as it does for [MaxBytes] of data in blocks of [MinBlock].
func Assemble(pieces []Piece) []byte {
	parts := [][]byte{indexedHeader(pieces)}
	var whole Sum
	for _, p := range pieces {
		parts = append(parts, p.Deflated)
		whole = whole.Then(p.Sum)
	}
	parts = append(parts, trailer(whole))
	return slices.Concat(parts...)
}

// Overhead returns the bytes of header and trailer that Assemble adds to a number of pieces.
func Overhead(pieces int) int {
	header := indexedHeader(make([]Piece, pieces))
	return len(header) + TrailerBytes
}
