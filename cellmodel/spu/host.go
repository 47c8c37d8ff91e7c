package spu

import (
	"embed"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	core "github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// Source is the package as the compiler reads it. It exists only on the host.
//
//go:embed vector.go arithmetic.go logic.go shift.go mfc.go zinstructions.go target.go
var Source embed.FS

// Host stands for the rest of the chip, for one goroutine at a time. It exists only on the host, where every DMA
// command completes at once.
var Host struct {
	Memory []byte   // from effective address 0
	Inbox  []uint32 // what ReadInMbox will return
	Outbox []uint32 // what has been written to either outbound mailbox

	tagMask, decrementer uint32
}

// execute returns the result of the instruction that has an opcode of 11 bits.
func execute(opcode, imm int, a, b, c Qword) Qword {
	return core.Compute(isa.ByOpcode(uint16(opcode)), int32(imm), [3][16]byte{a, b, c})
}

// bytesOf returns a slice's own memory.
func bytesOf[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

// swap changes numbers of a size between the host's byte order and the SPU's.
func swap(data []byte, size int) {
	for number := range slices.Chunk(data, size) {
		slices.Reverse(number)
	}
}

// Cast returns the bits of a vector as another type: Cast[Uint4](v).
func Cast[To, From Vector](v From) To {
	data := *(*[16]byte)(unsafe.Pointer(&v))
	var result To
	swap(data[:], isa.Quadword/len(v))
	swap(data[:], isa.Quadword/len(result))
	*(*[16]byte)(unsafe.Pointer(&result)) = data
	return result
}

// Vectors returns as many whole vectors as a slice holds, in the same memory: Vectors[Float4](s). On the SPU, the run
// ends unless the slice starts at a multiple of 16, as every array variable does.
func Vectors[V Of[E], E Number](s []E) []V {
	var v V
	return unsafe.Slice((*V)(unsafe.Pointer(unsafe.SliceData(s))), len(s)/len(v))
}

// Expect returns its condition, and tells the compiler that it usually has a constant value, like C's __builtin_expect.
func Expect(condition, expected bool) bool { return condition }

func kindOf[T any]() kind {
	switch any((*T)(nil)).(type) {
	case *Uchar16, *Ushort8, *Uint4, *Ullong2:
		return unsigned
	case *Char16, *Short8, *Int4, *Llong2:
		return signed
	case *Float4, *Double2:
		return floating
	}
	return notVector
}

// preferred returns a register with a scalar in its preferred slot, or with a vector.
func preferred[T Data | int](x T) Qword {
	var value any = x
	if n, ok := value.(int); ok {
		value = int32(n)
	}
	var register Qword
	start := max(wordSize-binary.Size(value), 0) // a narrow scalar ends with the first word
	must(binary.Encode(register[start:], binary.BigEndian, value))
	return register
}

func must(_ int, err error) {
	if err != nil {
		panic(err)
	}
}

// transfer carries out a DMA command at once. One that has no list is taken as a list of one element.
func transfer[T Data](ls []T, ea uint64, list []ListElement, _ int, command uint32) {
	const (
		lowWord   = math.MaxUint32
		sizeShift = 32 // the position of the size in a list's element
		sizeMask  = 0x7fff
	)
	isList := (command & listBit) != 0
	isGet := (command & getCommand) != 0
	local := make([]byte, len(bytesOf(ls)))
	must(binary.Encode(local, binary.BigEndian, ls))
	if !isList {
		list = []ListElement{(uint64(len(local)) << sizeShift) | (ea & lowWord)}
	}
	next := 0
	for _, element := range list {
		size := int((element >> sizeShift) & sizeMask)
		address := (ea &^ lowWord) | (element & lowWord)
		remote := Host.Memory[address:][:size]
		if isList && size < isa.Quadword {
			next += int(address % isa.Quadword) // a short element keeps its place in a quadword
		}
		if isGet {
			copy(local[next:][:size], remote)
		} else {
			copy(remote, local[next:][:size])
		}
		next = (next + size + isa.Quadword - 1) &^ (isa.Quadword - 1) // the next starts a quadword
	}
	if isGet {
		must(binary.Decode(local, binary.BigEndian, ls))
	}
}

// Readch reads the channel that has a constant number.
func Readch(channel int) uint32 {
	switch channel {
	case rdTagStat:
		return Host.tagMask
	case rdDec:
		return Host.decrementer
	case rdInMbox:
		word := Host.Inbox[0]
		Host.Inbox = Host.Inbox[1:]
		return word
	}
	panic(absent(channel))
}

// Readchcnt returns how often a channel can be used without waiting.
func Readchcnt(channel int) uint32 {
	const inboxDepth = 4
	if channel == rdInMbox {
		return uint32(min(len(Host.Inbox), inboxDepth))
	}
	return 1
}

// Writech writes to the channel that has a constant number.
func Writech(channel int, word uint32) {
	switch channel {
	case wrTagMask:
		Host.tagMask = word
	case wrDec:
		Host.decrementer = word
	case wrOutMbox, wrOutIntrMbox:
		Host.Outbox = append(Host.Outbox, word)
	case wrTagUpdate:
	default:
		panic(absent(channel))
	}
}

func absent(channel int) string { return fmt.Sprintf("spu: the host has no channel %d", channel) }
