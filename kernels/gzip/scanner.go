package gzip

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/kernels/gzip/internal/codec"
)

// MaxBlocks is the limit on a file's blocks, over all its members. It bounds the memory that a File takes, which
// the limit on the plain data does not, since blocks can be empty.
const MaxBlocks = 1 << 20

var (
	errLimit = errors.New("it expands past the limit")

	// faults gives the error for each status with which a member must not end.
	faults = map[codec.Status]error{
		codec.Flushed:         errCut, // the input ends between two blocks, before the final one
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
	if len(data) == 0 {
		return nil, errCut
	}
	if !startsMember(data) {
		return nil, errors.New("it is not a gzip file")
	}
	s := &scanner{File: File{Data: data}, limit: limit}
	for startsMember(data[s.at:]) {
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

// A scanner builds a File, one member at a time.
type scanner struct {
	File         // the members so far; Data is the whole input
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
	streamEnd := blocks[len(blocks)-1].End
	if err := checkTrailer(s.Data[streamEnd:], whole); err != nil {
		return err
	}
	s.at = streamEnd + TrailerBytes
	s.Bytes += whole.Bytes
	s.Members = append(s.Members, blocks)
	s.blocks += len(blocks)
	if s.blocks > MaxBlocks {
		return fmt.Errorf("it has more than the limit of %d members and blocks", MaxBlocks)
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
// alone, ends where the next starts, and keeps the plain data within the limit.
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
		asListed := status == want && b.End == start
		if !asListed || offset > s.limit {
			return nil
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// readBlock inflates the file's bytes from start up to at most end, and discards the output. offset is the number of
// plain bytes before the block. It stops early if the file's plain data pass the limit, which the caller must check.
func (s *scanner) readBlock(start, end, offset int) (Block, codec.Status) {
	sum, status := s.inflater.inflate(s.Data[start:end], nil, s.limit-offset)
	return Block{Start: start, End: start + s.inflater.Used(), Offset: offset, Sum: sum}, status
}
