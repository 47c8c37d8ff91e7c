package gzip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
)

// MaxBlocks is the limit on a file's blocks, over all its members.
const MaxBlocks = 1 << 20

// A File is a gzip file that has been checked from end to end. A gzip file is a series of members, each with a header,
// a deflate stream and a trailer.
type File struct {
	Data    []byte    // the compressed file, without any zeros that pad it
	Members [][]Block // the blocks of each member
	Bytes   int       // the size of the plain (uncompressed) data
}

// A Block is a part of a member that can be inflated alone. A member with no index is one block.
type Block struct {
	Start, End int // the block's range of bytes in File.Data
	Offset     int // where the block's plain data start, within the plain data of the whole file
	Sum
}

var (
	errLimit = errors.New("it expands past the limit")

	// faults gives the error for each status with which a member must not end.
	faults = map[codec.Status]error{
		codec.Flushed:         errCut,
		codec.Cut:             errCut,
		codec.BadType:         errors.New("it is damaged: a block has an unknown type"),
		codec.BadStoredLength: errors.New("it is damaged: a stored block's two lengths differ"),
		codec.BadHeader:       errors.New("it is damaged: a block's code lengths make no code"),
		codec.BadCode:         errors.New("it is damaged: a code stands for nothing"),
		codec.BadDistance:     errors.New("it is damaged: a match starts before the data do"),
	}
)

// Open finds a file's blocks. It refuses a file that is damaged or cut short, that expands to more than limit bytes,
// that has more than [MaxBlocks] blocks, or that has anything but zeros after its last member. It inflates the file to
// check it, but keeps none of the output.
func Open(data []byte, limit int) (*File, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, errors.New("it is not a gzip file")
	}
	s := &scanner{File: File{Data: data}, limit: limit}
	for bytes.HasPrefix(data[s.at:], []byte(magic)) {
		err := s.readMember()
		if errors.Is(err, errLimit) {
			return nil, fmt.Errorf("%w of %d bytes", err, limit)
		}
		if err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(data[s.at:], func(b byte) bool { return b != 0 }) {
		return nil, fmt.Errorf("what follows byte %d is not gzip data", s.at)
	}
	return &File{Data: data[:s.at], Members: s.Members, Bytes: s.Bytes}, nil
}

// Decompress puts the file's plain data in out, which must be f.Bytes long. If threads is 0 it uses every core.
func (f *File) Decompress(out []byte, threads int) {
	blocks := slices.Concat(f.Members...)
	inflaters := make([]inflater, parallel.Threads(threads, len(blocks), 1))
	parallel.For(threads, len(blocks), blocks, func(blocks []Block, worker, i int) {
		b := blocks[i]
		plain := out[b.Offset:][:b.Bytes]
		// Open has already inflated this block without a fault.
		inflaters[worker].inflate(f.Data[b.Start:b.End], plain, len(plain))
	})
}

// A scanner builds a File, one member at a time.
type scanner struct {
	File
	at       int // the next byte of Data
	limit    int // the most plain bytes allowed
	blocks   int // the number of blocks in the members so far
	inflater inflater
}

// readMember checks the member at s.at, adds it to the file, and moves past it.
func (s *scanner) readMember() error {
	length, index, err := readHeader(s.Data[s.at:])
	if err != nil {
		return err
	}
	blocks, err := s.readBlocks(s.at+length, index)
	if err != nil {
		return err
	}
	var whole Sum
	for _, b := range blocks {
		whole = whole.Then(b.Sum)
	}
	s.at = blocks[len(blocks)-1].End + trailerBytes
	s.Bytes += whole.Bytes
	s.Members = append(s.Members, blocks)
	s.blocks += len(blocks)
	if s.at > len(s.Data) {
		return errCut
	}
	if err := checkTrailer(s.Data[s.at-trailerBytes:s.at], whole); err != nil {
		return err
	}
	if s.blocks > MaxBlocks {
		return fmt.Errorf("it has more than the limit of %d members and blocks", MaxBlocks)
	}
	return nil
}

// checkTrailer returns an error unless a member's trailer states the sum of the member's data. A trailer is two 32-bit
// words: the CRC, and the length modulo 2³².
func checkTrailer(trailer []byte, data Sum) error {
	statedCRC := binary.LittleEndian.Uint32(trailer)
	statedBytes := binary.LittleEndian.Uint32(trailer[4:])
	switch {
	case statedCRC != data.CRC:
		return errors.New("it is damaged: the checksum of its data is wrong")
	case statedBytes != uint32(data.Bytes):
		return errors.New("it is damaged: the length of its data is wrong")
	}
	return nil
}

// readBlocks returns the blocks of the deflate stream at byte start. The index lists their compressed sizes. If the
// index is empty or the stream does not match it, the whole stream is one block.
func (s *scanner) readBlocks(start int, index []int) ([]Block, error) {
	blocks := s.followIndex(start, index)
	if blocks != nil {
		return blocks, nil
	}
	whole, status := s.readBlock(start, len(s.Data), s.Bytes)
	switch {
	case whole.Bytes > s.limit-s.Bytes:
		return nil, errLimit
	case status != codec.Finished:
		return nil, faults[status]
	}
	return []Block{whole}, nil
}

// followIndex returns the blocks that an index lists, from byte start on. It returns nil unless each block inflates
// alone and ends where the next starts.
func (s *scanner) followIndex(start int, index []int) (blocks []Block) {
	offset := s.Bytes
	for i, size := range index {
		if size < 0 || size > len(s.Data)-start { // a size can be negative where int has 32 bits
			return nil
		}
		want := codec.Flushed
		if i == len(index)-1 {
			want = codec.Finished
		}
		b, status := s.readBlock(start, start+size, offset)
		start += size
		offset += b.Bytes
		if status != want || b.End != start || offset > s.limit {
			return nil
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// readBlock inflates the file's bytes from start up to at most end. The offset becomes the block's Offset. It stops
// early if the file's plain data pass the limit, which the caller must check.
func (s *scanner) readBlock(start, end, offset int) (Block, codec.Status) {
	sum, status := s.inflater.inflate(s.Data[start:end], nil, s.limit-offset)
	return Block{Start: start, End: start + s.inflater.Used(), Offset: offset, Sum: sum}, status
}

// An inflater drives a [codec.Inflater] on the host: it supplies the input and collects the output.
type inflater struct {
	codec.Inflater
	chunk [codec.Chunk]byte
}

// inflate decompresses a stream, and copies as much of the result to out as fits. It returns the sum of the result and
// the final status. It stops early once the result exceeds limit bytes.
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
