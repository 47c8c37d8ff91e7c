package spu

import (
	"encoding/binary"
	"unsafe"

	"github.com/cellbench/cellbench/internal/boolean"
)

// A Quad is a 128-bit register, held as one little-endian number so that its
// bytes, halfwords, words and doublewords are all native lanes of the host.
// IBM's manual of the instruction set numbers elements from the other end: its
// word 0, the preferred slot, is q[3].
type Quad [4]uint32

// Preferred is the index of the preferred slot, the word in which a register holds a scalar or an address.
const Preferred = 3

// Scalar returns a register with v in the preferred slot and zeros elsewhere.
func Scalar(v uint32) Quad { return Quad{Preferred: v} }

// Splat returns a register with v in every word.
func Splat(v uint32) Quad { return Quad{v, v, v, v} }

// bytes, halves and doublewords view the register as lanes of other widths, the least significant first.

func (q *Quad) bytes() *[16]uint8       { return (*[16]uint8)(unsafe.Pointer(q)) }
func (q *Quad) halves() *[8]uint16      { return (*[8]uint16)(unsafe.Pointer(q)) }
func (q *Quad) doublewords() *[2]uint64 { return (*[2]uint64)(unsafe.Pointer(q)) }

// These read and write the register as two doublewords, of which hi is the more significant.

func (q *Quad) hi() uint64            { return q.doublewords()[1] }
func (q *Quad) lo() uint64            { return q.doublewords()[0] }
func (q *Quad) wide() (hi, lo uint64) { return q.doublewords()[1], q.doublewords()[0] }
func (q *Quad) setWide(hi, lo uint64) { q.doublewords()[1], q.doublewords()[0] = hi, lo }

// setWords sets q to Quad{w0, w1, w2, w3}. It writes whole doublewords, because the host stalls on a wide load of
// memory that was just written by narrower stores.
func (q *Quad) setWords(w0, w1, w2, w3 uint32) {
	q.setWide((uint64(w3)<<32)|uint64(w2), (uint64(w1)<<32)|uint64(w0))
}

// setScalar sets q to Scalar(v), in doublewords like setWords.
func (q *Quad) setScalar(v uint32) { q.setWide(uint64(v)<<32, 0) }

// Load fills the register from 16 bytes in the SPU's big-endian order.
func (q *Quad) Load(p []byte) {
	q.setWide(binary.BigEndian.Uint64(p), binary.BigEndian.Uint64(p[8:]))
}

// Store is the inverse of Load.
func (q *Quad) Store(p []byte) {
	hi, lo := q.wide()
	binary.BigEndian.PutUint64(p[8:], lo)
	binary.BigEndian.PutUint64(p, hi)
}

// The helpers below set each lane of t to f of the same lane of the other registers. They are small enough to be
// inlined together with f.

func eachByte(t, a, b *Quad, f func(x, y uint8) uint8) {
	for i, x := range a.bytes() {
		t.bytes()[i] = f(x, b.bytes()[i])
	}
}

func eachHalf(t, a, b *Quad, f func(x, y uint16) uint16) {
	for i, x := range a.halves() {
		t.halves()[i] = f(x, b.halves()[i])
	}
}

func eachWord(t, a, b *Quad, f func(x, y uint32) uint32) {
	for i, x := range a {
		t[i] = f(x, b[i])
	}
}

func eachWord3(t, a, b, c *Quad, f func(x, y, z uint32) uint32) {
	for i, x := range a {
		t[i] = f(x, b[i], c[i])
	}
}

// ones returns all ones if the condition holds, and otherwise zero. It is written to compile without a branch.
func ones[T uint8 | uint16 | uint32 | uint64](condition bool) T {
	return -T(boolean.OneIf(condition))
}
