package libc

import (
	"cmp"
	"io"
	"math"
	"os"

	"github.com/cellbench/cellbench/internal/bytesize"
)

// The descriptors of the standard streams.
const (
	stdin = iota
	stdout
	stderr
)

// eof is C's EOF, and the result of most calls that fail.
const eof = -1

// null is C's null pointer.
const null = 0

// A stream is an open file, whether the program knows it by a descriptor or by a FILE. It has no buffer.
type stream struct {
	reader io.Reader // nil for the standard output and error; a file that is open only for writing fails to read
	prints bool      // writes go to Process.Output
	file   *os.File  // nil for the standard streams

	pushed        []byte // bytes pushed back, as by ungetc; the last is read first
	atEnd, failed bool   // for feof and ferror
}

// unread pushes a byte back, to be read next.
func (s *stream) unread(b byte) {
	s.pushed = append(s.pushed, b)
	s.atEnd = false
}

// descriptor returns the open stream with a descriptor's number. If there is none, it sets errno and returns
// a stream on which every operation fails.
func (c *call) descriptor(number int) *stream {
	if number < 0 || number >= maxOpen || c.streams[number] == nil {
		c.errno = badDescriptor
		return new(stream)
	}
	return c.streams[number]
}

// descriptorArg returns the stream whose descriptor is the call's ith argument.
func (c *call) descriptorArg(i int) *stream { return c.descriptor(c.intArg(i)) }

// fileOf returns the FILE pointer that stands for a descriptor. It is the descriptor plus 1, so that no open stream has
// a null pointer, and a result of eof becomes null.
func fileOf(descriptor int) int { return descriptor + 1 }

// filenoArg returns the descriptor of the FILE pointer that is the call's ith argument. It undoes fileOf.
func (c *call) filenoArg(i int) int { return c.intArg(i) - 1 }

// fileArg returns the stream of the FILE pointer that is the call's ith argument.
func (c *call) fileArg(i int) *stream { return c.descriptor(c.filenoArg(i)) }

// read returns the next count bytes of a stream. It returns fewer only at the stream's end or after an error.
func (c *call) read(s *stream, count int) []byte {
	data := make([]byte, 0, count)
	for len(data) < count && len(s.pushed) > 0 {
		last := len(s.pushed) - 1
		data = append(data, s.pushed[last])
		s.pushed = s.pushed[:last]
	}
	if s.reader == nil {
		c.errno = badDescriptor
		s.failed = true
		return data
	}
	n, err := io.ReadFull(s.reader, data[len(data):count])
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		s.atEnd = true
	} else if !c.succeeded(err) {
		s.failed = true
	}
	return data[:len(data)+n]
}

// readInto reads up to count bytes from a stream into the local store, and returns the number read.
func (c *call) readInto(s *stream, address uint32, count uint64) int {
	buffer := c.bytes(address, count) // empty after a fault, so that nothing is read
	data := c.read(s, len(buffer))
	c.put(address, data)
	return len(data)
}

// readByte returns the next byte of a stream, or eof.
func (c *call) readByte(s *stream) int {
	data := c.read(s, 1)
	if len(data) == 0 {
		return eof
	}
	return int(data[0])
}

// readLine reads up to and including the next newline, but no more than limit bytes.
func (c *call) readLine(s *stream, limit int) []byte {
	var line []byte
	for len(line) < limit {
		b := c.readByte(s)
		if b == eof {
			break
		}
		line = append(line, byte(b))
		if b == '\n' {
			break
		}
	}
	return line
}

// write writes data to a stream, and returns the number of bytes written, or eof.
func (c *call) write(s *stream, data []byte) int {
	if s.prints {
		c.print(data)
		return len(data)
	}
	if s.file == nil {
		c.errno = badDescriptor
		s.failed = true
		return eof
	}
	err := c.useDisk(len(data))
	if err == nil {
		_, err = s.file.Write(data)
	}
	if !c.succeeded(err) {
		s.failed = true
		return eof
	}
	return len(data)
}

// useDisk counts bytes towards MaxFileData, and faults past that limit. It returns the call's fault, if any.
func (c *call) useDisk(bytes int) error {
	c.system.written += int64(bytes)
	if c.system.written > MaxFileData {
		c.fail("the program has written its limit of %d MiB to files", MaxFileData/bytesize.MiB)
	}
	return c.fault
}

// print appends text to the process's Output, or faults if that would exceed MaxOutput.
func (c *call) print(text []byte) {
	if len(c.Output)+len(text) > MaxOutput {
		c.fail("the program has printed its limit of %d MiB; to keep more, write to a file", MaxOutput/bytesize.MiB)
		return
	}
	c.Output = append(c.Output, text...)
}

// seek moves a stream, and returns its new position or eof. The values of whence are the same in C as in Go.
func (c *call) seek(s *stream, offset, whence int) int {
	if s.file == nil {
		c.errno = cmp.Or(c.errno, illegalSeek) // keeps the badDescriptor of a stream that is not open
		return eof
	}
	if whence == io.SeekCurrent {
		offset -= len(s.pushed)
	}
	position, err := s.file.Seek(int64(offset), whence)
	if !c.succeeded(err) {
		return eof
	}
	s.pushed = nil
	s.atEnd = false
	if position > math.MaxInt32 {
		c.errno = invalid
		return eof
	}
	return int(position)
}

// tell returns the stream's position, or eof. It seeks on a copy, because a seek discards the pushed-back bytes.
func (c *call) tell(s *stream) int {
	probe := stream{file: s.file}
	position := c.seek(&probe, 0, io.SeekCurrent)
	if position == eof || position < len(s.pushed) { // ungetc can push back more than has been read
		return eof
	}
	return position - len(s.pushed)
}

// close closes the stream with a descriptor, and returns 0, or eof on failure.
func (c *call) close(descriptor int) int {
	s := c.descriptor(descriptor)
	if c.errno != noError {
		return eof
	}
	c.streams[descriptor] = nil
	if s.file == nil {
		return 0
	}
	return c.status(s.file.Close())
}
