package gzip

import (
	"encoding/binary"
	"errors"
)

// TrailerBytes is the size of the trailer that ends a member. It has two 32-bit words: the CRC of the member's plain
// data, and their length modulo 2³².
const TrailerBytes = 2 * wordBytes

const wordBytes = 4

// trailer returns the trailer of a member whose plain data have the given sum.
func trailer(plain Sum) []byte {
	words := binary.LittleEndian.AppendUint32(nil, plain.CRC)
	return binary.LittleEndian.AppendUint32(words, uint32(plain.Bytes))
}

// checkTrailer returns an error unless rest, the bytes after a member's stream, starts with a trailer that states the
// given sum.
func checkTrailer(rest []byte, plain Sum) error {
	if len(rest) < TrailerBytes {
		return errCut
	}
	statedCRC := binary.LittleEndian.Uint32(rest)
	statedBytes := binary.LittleEndian.Uint32(rest[wordBytes:])
	switch {
	case statedCRC != plain.CRC:
		return errors.New("it is damaged: the checksum of its data is wrong")
	case statedBytes != uint32(plain.Bytes):
		return errors.New("it is damaged: the length of its data is wrong")
	}
	return nil
}
