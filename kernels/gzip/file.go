package gzip

import (
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
)

// A File is a gzip file that has been checked from end to end. A gzip file is a series of members, each with a header,
// a deflate stream and a trailer.
type File struct {
	Data    []byte    // the compressed file, without any zeros that pad it
	Members [][]Block // the blocks of each member
	Bytes   int       // the size of the plain (uncompressed) data
}

// A Block is a part of a member that can be inflated alone. It consists of one or more of the smaller blocks that
// RFC 1951 describes. An index in the member's header gives the Blocks' sizes; a member without one is a single Block.
type Block struct {
	Start, End int // the block's range of bytes in File.Data
	Offset     int // where the block's plain data start, within the plain data of the whole file
	Sum            // of the block's plain data
}

// Decompress puts the file's plain data in out, which must be f.Bytes long. If threads is 0 it uses every core.
func (f *File) Decompress(out []byte, threads int) {
	blocks := slices.Concat(f.Members...)
	const grain = 1 // the fewest blocks for a thread
	inflaters := make([]inflater, parallel.Threads(threads, len(blocks), grain))
	parallel.For(threads, len(blocks), blocks, func(blocks []Block, worker, i int) {
		b := blocks[i]
		plain := out[b.Offset:][:b.Bytes]
		// Open has already inflated this block without a fault.
		inflaters[worker].inflate(f.Data[b.Start:b.End], plain, len(plain))
	})
}

// An inflater drives a [codec.Inflater] on the host: it supplies the input and collects the output.
type inflater struct {
	codec.Inflater
	chunk [codec.Chunk]byte // receives each chunk of output
}

// inflate decompresses a stream, and copies as much of the result to out as fits. It returns the result's length and
// CRC-32, and the final status. It stops early once the result exceeds limit bytes.
func (f *inflater) inflate(stream, out []byte, limit int) (Sum, codec.Status) {
	const skip = 0 // bytes before the stream
	f.Start(skip)
	total := 0
	for {
		n, status := f.Inflate(f.chunk[:])
		copied := copy(out, f.chunk[:n])
		out = out[copied:]
		total += n
		switch {
		case status == codec.NeedsInput:
			fed := min(len(stream), codec.Chunk)
			last := fed == len(stream)
			f.Feed(stream[:fed], last)
			stream = stream[fed:]
		case status != codec.Full || total > limit:
			return Sum{Bytes: total, CRC: f.CRC()}, status
		}
	}
}
