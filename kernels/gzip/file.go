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

// A File is a gzip file that has been checked from end to end.
type File struct {
	Data    []byte    // without any zeros that pad it
	Members [][]Block // the blocks of each
	Bytes   int       // of plain data
}

// A Block is a part of a member that can be inflated alone. A member with no index is one block.
type Block struct {
	Start, End int // in the file, in bytes
	Offset     int // of its plain data, within those of the whole file
	Sum
}

var (
	errLimit = errors.New("it expands past the limit")

	// faults are the errors of the statuses that a member cannot end with.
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

// Open finds a file's blocks, and refuses one that is damaged, cut short, or of over limit plain bytes. It inflates the
// file to do so, but keeps none of the output.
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

// Decompress puts the file's plain data in out, which must have their length. With 0 threads it uses every core.
func (f *File) Decompress(out []byte, threads int) {
	blocks := slices.Concat(f.Members...)
	inflaters := make([]inflater, parallel.Threads(threads, len(blocks), 1))
	parallel.For(threads, len(blocks), blocks, func(blocks []Block, worker, i int) {
		b := blocks[i]
		plain := out[b.Offset:][:b.Bytes]
		inflaters[worker].inflate(f.Data[b.Start:b.End], plain, len(plain)) // which Open has seen succeed
	})
}

// A scanner is a file that has been read up to some byte.
type scanner struct {
	File
	at       int // the next byte of Data
	limit    int // on the plain bytes
	blocks   int // in the members so far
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
	trailer := s.Data[s.at-trailerBytes:]
	statedCRC := binary.LittleEndian.Uint32(trailer)
	statedBytes := binary.LittleEndian.Uint32(trailer[4:])
	switch {
	case statedCRC != whole.CRC:
		return errors.New("it is damaged: the checksum of its data is wrong")
	case statedBytes != uint32(whole.Bytes):
		return errors.New("it is damaged: the length of its data is wrong")
	case s.blocks > MaxBlocks:
		return fmt.Errorf("it has more than the limit of %d members and blocks", MaxBlocks)
	}
	return nil
}

// readBlocks reads a member's stream. If the stream does not match its index, all of it is one block.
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

// followIndex returns the blocks of an index, or nil unless each inflates alone and ends where the next starts.
func (s *scanner) followIndex(start int, index []int) (blocks []Block) {
	offset := s.Bytes
	for i, size := range index {
		if size < 0 || size > len(s.Data)-start {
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

// readBlock inflates the bytes from start up to at most end. The block's plain data start at an offset.
func (s *scanner) readBlock(start, end, offset int) (Block, codec.Status) {
	sum, status := s.inflater.inflate(s.Data[start:end], nil, s.limit-offset)
	return Block{Start: start, End: start + s.inflater.Used(), Offset: offset, Sum: sum}, status
}

// An inflater feeds and empties a [codec.Inflater] on the host, as control code does on an SPE.
type inflater struct {
	codec.Inflater
	chunk [codec.Chunk]byte
}

// inflate copies as much of a stream's data to out as fits. It stops early once there are over limit bytes.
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
