//go:build ignore

// The SPU compiler reads this file in place of host.go, which documents these functions. The compiler replaces each
// call of a function that has no body with instructions.

package spu

func execute(opcode, imm int, a, b, c Qword) Qword
func Readch(channel int) uint32
func Readchcnt(channel int) uint32
func Writech(channel int, word uint32)
func Expect(condition, expected bool) bool

// The compiler replaces calls of these functions too. Go requires a generic function to have a body, but it is never
// used.

func Cast[To, From Vector](v From) To      { panic(0) }
func Vectors[V Of[E], E Number](s []E) []V { panic(0) }
func kindOf[T any]() kind                  { panic(0) }
func preferred[T Data | int](x T) Qword    { panic(0) }

// locate returns the address of s in the local store, and its size. The host has no such function.
func locate[T Data](s []T) (address, bytes uint32) { panic(0) }

// These are the architecture's numbers for the channels that take the parameters of a DMA command: the local store
// address, the high and low words of the effective (main memory) address, the size, the tag and the opcode. Writing
// the opcode starts the command.
const (
	lsaChannel = 16 + iota
	eahChannel
	ealChannel
	sizeChannel
	tagChannel
	commandChannel
)

// transfer starts a DMA command. For a list command, the address and size of the list take the place of the low word of
// the effective address and the size of the data.
func transfer[T Data](ls []T, ea uint64, list []ListElement, tag int, command uint32) {
	address, size := locate(ls)
	low := uint32(ea)
	if (command & listBit) != 0 {
		low, size = locate(list)
	}
	Writech(lsaChannel, address)
	Writech(eahChannel, uint32(ea>>32))
	Writech(ealChannel, low)
	Writech(sizeChannel, size)
	Writech(tagChannel, uint32(tag))
	Writech(commandChannel, command)
}
