package gzip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// A gzip file is a series of members, each a header, deflated data and a trailer. These are the parts of a header, from
// section 2.3 of RFC 1952.
const (
	magic          = "\x1f\x8b"
	deflateMethod  = 8
	unknownSystem  = 255
	fixedBytes     = 10 // the part that every header has
	headerCRCBytes = 2  // the optional checksum of a header
	lengthBytes    = 2  // the length before the extra field, and before each of its subfields
)

// The index is a subfield of the header's extra field. It has a count of blocks, and then each block's compressed size.
const (
	indexID    = "CE" // identifies the subfield
	countBytes = 2
	sizeBytes  = 4
)

// A header's flags.
const (
	hasCRC        = 0x02
	hasExtra      = 0x04
	hasName       = 0x08
	hasComment    = 0x10
	reservedFlags = 0xe0
)

var errCut = errors.New("it is cut short")

// indexedHeader returns a gzip header with the index of the pieces. It has no name and no time, so the same data always
// make the same file.
func indexedHeader(pieces []Piece) []byte {
	index := binary.LittleEndian.AppendUint16(nil, uint16(len(pieces)))
	for _, p := range pieces {
		index = binary.LittleEndian.AppendUint32(index, uint32(len(p.Deflated)))
	}
	subfield := appendCounted([]byte(indexID), index)
	return appendCounted(fixedHeader(hasExtra), subfield)
}

// BareHeader returns a member's header that has none of the optional parts.
func BareHeader() []byte {
	const noFlags = 0
	return fixedHeader(noFlags)
}

// fixedHeader returns the part that every header has, with the given flags and no time.
func fixedHeader(flags byte) []byte {
	const noTime, noExtraFlags = 0, 0
	header := append([]byte(magic), deflateMethod, flags)
	header = binary.LittleEndian.AppendUint32(header, noTime)
	return append(header, noExtraFlags, unknownSystem)
}

// appendCounted appends a field's 16-bit length, and then the field.
func appendCounted(to, field []byte) []byte {
	to = binary.LittleEndian.AppendUint16(to, uint16(len(field)))
	return append(to, field...)
}

// cutCounted splits off a field that appendCounted wrote. It reports false if the data are too short.
func cutCounted(data []byte) (field, rest []byte, ok bool) {
	if len(data) < lengthBytes {
		return nil, nil, false
	}
	end := lengthBytes + int(binary.LittleEndian.Uint16(data))
	if end > len(data) {
		return nil, nil, false
	}
	return data[lengthBytes:end], data[end:], true
}

// startsMember reports whether data start with the magic number, or end partway through it.
func startsMember(data []byte) bool {
	n := min(len(data), len(magic))
	return n > 0 && string(data[:n]) == magic[:n]
}

// readHeader returns the length of the header that a member starts with, and the sizes in its index if it has one.
func readHeader(member []byte) (length int, index []int, err error) {
	if len(member) < fixedBytes {
		return 0, nil, errCut
	}
	const methodOffset, flagsOffset = 2, 3 // they follow the magic number
	method, flags := member[methodOffset], member[flagsOffset]
	if method != deflateMethod || flags&reservedFlags != 0 {
		return 0, nil, errors.New("its header has an unknown method or flag")
	}
	rest := member[fixedBytes:]
	ok := true
	if flags&hasExtra != 0 {
		var extra []byte
		extra, rest, ok = cutCounted(rest)
		index = findIndex(extra)
	}
	for _, textFlag := range []byte{hasName, hasComment} { // each text ends with a zero byte
		if ok && flags&textFlag != 0 {
			_, rest, ok = bytes.Cut(rest, []byte{0})
		}
	}
	if !ok {
		return 0, nil, errCut
	}
	length = len(member) - len(rest)
	if flags&hasCRC == 0 {
		return length, index, nil
	}
	if len(rest) < headerCRCBytes {
		return 0, nil, errCut
	}
	statedCRC := binary.LittleEndian.Uint16(rest) // the lower half of a CRC-32
	crc := crc32.ChecksumIEEE(member[:length])
	if statedCRC != uint16(crc) {
		return 0, nil, errors.New("its header's checksum is wrong")
	}
	return length + headerCRCBytes, index, nil
}

// findIndex returns the block sizes in an extra field's index, or nil if the field has no well-formed index.
func findIndex(extra []byte) (sizes []int) {
	for len(extra) >= len(indexID) {
		id := string(extra[:len(indexID)])
		field, rest, ok := cutCounted(extra[len(indexID):])
		if !ok {
			return nil
		}
		if id == indexID && isIndex(field) {
			for at := countBytes; at < len(field); at += sizeBytes {
				size := binary.LittleEndian.Uint32(field[at:])
				sizes = append(sizes, int(size))
			}
			return sizes
		}
		extra = rest
	}
	return nil
}

// isIndex reports whether a subfield consists of a count and exactly that many sizes.
func isIndex(field []byte) bool {
	if len(field) < countBytes {
		return false
	}
	count := int(binary.LittleEndian.Uint16(field))
	return len(field) == countBytes+count*sizeBytes
}
