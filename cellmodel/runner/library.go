package runner

import (
	"encoding/binary"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
)

// MaxOutput is the most bytes that one SPE may print.
const MaxOutput = 16 << 20

// serveLibraryCall does what Linux does at a stop that asks for fwrite to the standard output, and
// reports whether the exit was one. The word after the stop has the function's number and the address of its arguments,
// which have a quadword each; the result replaces the first. The PPE's time is not modelled.
func (s *spe) serveLibraryCall(exit spu.Exit) bool {
	const c99, fwrite, stdout = 0x2100, 18, 2
	store := s.Core.LS
	word := func(address uint32) uint32 { return binary.BigEndian.Uint32(store[address&uint32(len(store)-4):]) }
	request := word(exit.PC + 4)
	if exit.Inst.Imm != c99 || request>>24 != fwrite || word(request+48) != stdout {
		return false
	}
	start, count := uint64(word(request)), word(request+32)
	size := uint64(word(request+16)) * uint64(count)
	output := &s.ending.Output
	if start+size > uint64(len(store)) {
		s.Fail(fmt.Errorf("it prints %d bytes at %#x, which are outside the local store", size, start))
	}
	if len(*output)+int(size) > MaxOutput {
		s.Fail(fmt.Errorf("it has printed over %d MiB: if the loop is no runaway, put results in main memory", MaxOutput>>20))
	}
	*output = append(*output, store[start:start+size]...)
	s.Core.Write(int(request)&(len(store)-4), binary.BigEndian.AppendUint32(nil, count))
	s.Core.PC = exit.PC + 8
	return true
}
