package gzip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

const (
	magic         = "\x1f\x8b"
	deflateMethod = 8
	unknownSystem = 255
	fixedBytes    = 10 // of a header
	trailerBytes  = 8

	// indexID names the subfield of the extra field that is the index: a count of 16 bits, and 32 for each block's
	// size.
	indexID = "CE"
)

// A header's flags.
const (
	hasCRC = 2 << iota
	hasExtra
	hasName
	hasComment
	reservedFlags = 0xe0
)

var errCut = errors.New("it is cut short")

// indexedHeader has no name and no time, so the same data always make the same file.
func indexedHeader(pieces []Piece) []byte {
	index := binary.LittleEndian.AppendUint16(nil, uint16(len(pieces)))
	for _, p := range pieces {
		index = binary.LittleEndian.AppendUint32(index, uint32(len(p.Deflated)))
	}
	header := append([]byte(magic), deflateMethod, hasExtra, 0, 0, 0, 0, 0, unknownSystem)
	return appendCounted(header, appendCounted([]byte(indexID), index))
}

// appendCounted appends a field after its length.
func appendCounted(to, field []byte) []byte {
	return append(binary.LittleEndian.AppendUint16(to, uint16(len(field))), field...)
}

// cutCounted is the inverse of appendCounted.
func cutCounted(data []byte) (field, rest []byte, ok bool) {
	if len(data) < 2 {
		return nil, nil, false
	}
	end := 2 + int(binary.LittleEndian.Uint16(data))
	if end > len(data) {
		return nil, nil, false
	}
	return data[2:end], data[end:], true
}

// readHeader returns the length of the header that a member starts with, and the sizes in its index if it has one.
func readHeader(member []byte) (length int, index []int, err error) {
	if len(member) < fixedBytes {
		return 0, nil, errCut
	}
	method, flags := member[2], member[3]
	if method != deflateMethod || flags&reservedFlags != 0 {
		return 0, nil, errors.New("its header has an unknown method or flag")
	}
	rest, ok := member[fixedBytes:], true
	if flags&hasExtra != 0 {
		var extra []byte
		extra, rest, ok = cutCounted(rest)
		index = findIndex(extra)
	}
	for _, text := range []byte{hasName, hasComment} {
		if ok && flags&text != 0 {
			_, rest, ok = bytes.Cut(rest, []byte{0})
		}
	}
	length = len(member) - len(rest)
	switch {
	case !ok || len(rest) < 2:
		return 0, nil, errCut
	case flags&hasCRC == 0:
		return length, index, nil
	case binary.LittleEndian.Uint16(rest) != uint16(crc32.ChecksumIEEE(member[:length])):
		return 0, nil, errors.New("its header's checksum is wrong")
	}
	return length + 2, index, nil
}

// findIndex returns the sizes in an extra field's index, or nil if it has none that is well formed.
func findIndex(extra []byte) (sizes []int) {
	for len(extra) >= len(indexID) {
		id := string(extra[:len(indexID)])
		field, rest, _ := cutCounted(extra[len(indexID):])
		if id == indexID && len(field) >= 2 && len(field) == 2+4*int(binary.LittleEndian.Uint16(field)) {
			for at := 2; at < len(field); at += 4 {
				sizes = append(sizes, int(binary.LittleEndian.Uint32(field[at:])))
			}
			return sizes
		}
		extra = rest
	}
	return nil
}
