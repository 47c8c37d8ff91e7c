package spu

import (
	"embed"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	core "github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/byteorder"
)

// Source holds the files of this package that the SPU compiler reads. It exists only on the host.
//
//go:embed vector.go arithmetic.go logic.go shift.go mfc.go channel.go zinstructions.go target.go
var Source embed.FS

// Host is the state of main memory and the mailboxes when the package runs on the host, where every DMA command
// completes at once. It is not safe for concurrent use, and does not exist in code compiled for the SPU.
var Host struct {
	Memory []byte   // main memory, indexed by effective address
	Inbox  []uint32 // the words that ReadInMbox will return
	Outbox []uint32 // the words that have been written to either outbound mailbox

	tagMask, decrementer uint32 // the words last written to those channels
}

// execute returns the result of the instruction with the given 11-bit opcode, immediate and source registers.
func execute(opcode, imm int, a, b, c Qword) Qword {
	op := isa.ByOpcode(uint16(opcode))
	sources := [isa.MaxSources][quadwordSize]byte{a, b, c}
	return core.Compute(op, int32(imm), sources)
}

// Cast returns the bits of a vector as another type: Cast[Uint4](v).
func Cast[To, From Vector](v From) To {
	data := *(*[quadwordSize]byte)(unsafe.Pointer(&v))
	var result To
	byteorder.Swap(data[:], quadwordSize/len(v))      // from the host's little-endian order to the SPU's big-endian
	byteorder.Swap(data[:], quadwordSize/len(result)) // and back
	*(*[quadwordSize]byte)(unsafe.Pointer(&result)) = data
	return result
}

// Vectors returns a view of s as a slice of vectors, as in Vectors[Float4](s). Elements after the last whole vector are
// left out. On the SPU, the run ends with a fault unless s starts at a multiple of 16, as every array variable does.
func Vectors[V Of[E], E Number](s []E) []V {
	var v V
	start := unsafe.Pointer(unsafe.SliceData(s))
	return unsafe.Slice((*V)(start), len(s)/len(v))
}

// Expect returns condition, and tells the compiler that it usually equals expected, which must be a constant. It is
// like C's __builtin_expect.
func Expect(condition, expected bool) bool { return condition }

// kindOf returns the kind of the elements of T, or notVector if T is not a vector type.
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

// preferred returns a register that has the scalar x in its preferred slot (see [Qword]). If x is a vector, it fills
// the register.
func preferred[T Data | int](x T) Qword {
	var value any = x
	if n, ok := value.(int); ok {
		value = int32(n)
	}
	var register Qword
	start := max(wordSize-binary.Size(value), 0) // a narrow scalar ends with the first word
	_, err := binary.Encode(register[start:], binary.BigEndian, value)
	if err != nil {
		panic(err)
	}
	return register
}

// numberSize returns the size in bytes of T, or of one element if T is a vector type.
func numberSize[T Data]() int {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Array {
		t = t.Elem()
	}
	return int(t.Size())
}

// transfer carries out a DMA command at once, so it ignores the tag and any fence or barrier.
func transfer[T Data](ls []T, ea uint64, list []ListElement, tag int, command uint32) {
	// Main memory is big-endian. The raw bytes are swapped, because package binary would make the signalling NaNs of a
	// Float4 quiet. To the SPU, those bits are ordinary numbers.
	local := make([]byte, len(alias.Bytes(ls))) // no spare capacity, so that a list that overruns ls panics
	copy(local, alias.Bytes(ls))
	byteorder.Swap(local, numberSize[T]())
	isGet := (command & getCommand) != 0
	if (command & listBit) != 0 {
		moveList(local, ea, list, isGet)
	} else {
		move(local, ea, isGet)
	}
	if isGet {
		byteorder.Swap(local, numberSize[T]())
		copy(alias.Bytes(ls), local)
	}
}

// moveList carries out the transfers of a DMA list, whose data are in local. The simulator's DMA engine decodes the
// elements, so that their data lie where they would on the SPU.
func moveList(local []byte, ea uint64, list []ListElement, isGet bool) {
	var encoded []byte
	for _, element := range list {
		encoded = binary.BigEndian.AppendUint64(encoded, element)
	}
	var command mfc.Command
	command.EA = ea &^ math.MaxUint32 // the low word locates the list, which is at offset 0 of encoded
	command.Size = len(encoded)
	for t := range command.Elements(encoded) { // the host never stalls a list
		if t.Size > 0 {
			move(local[t.LS:][:t.Size], t.EA, isGet)
		}
	}
}

// move copies main memory at ea to local for a get, and the other way for a put.
func move(local []byte, ea uint64, isGet bool) {
	remote := Host.Memory[ea:][:len(local)]
	if isGet {
		copy(local, remote)
	} else {
		copy(remote, local)
	}
}

// Readch reads a word from a channel, which is a port through which the SPU reaches its DMA engine, mailboxes and
// signals. The channel number must be a constant.
//
// The host has only the tag status, the inbound mailbox and the decrementer, which does not count down there. Reading
// a signal or any other channel panics on the host, as does reading an empty Host.Inbox.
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

// Readchcnt returns how many times a channel can be read or written without blocking. On the host, that is 1 for
// every channel but the inbound mailbox.
func Readchcnt(channel int) uint32 {
	if channel == rdInMbox {
		return uint32(min(len(Host.Inbox), hardware.InboundDepth))
	}
	return 1
}

// Writech writes word to a channel. The channel number must be a constant. On the host, it panics for any channel but
// the tag mask, the tag update, the decrementer and the outbound mailboxes.
func Writech(channel int, word uint32) {
	switch channel {
	case wrTagMask:
		Host.tagMask = word
	case wrDec:
		Host.decrementer = word
	case wrOutMbox, wrOutIntrMbox:
		Host.Outbox = append(Host.Outbox, word)
	case wrTagUpdate: // there is nothing to wait for
	default:
		panic(absent(channel))
	}
}

// absent returns the panic message for a channel that the host does not emulate.
func absent(channel int) string { return fmt.Sprintf("spu: the host has no channel %d", channel) }
