//go:build ignore

// The compiler reads this file in place of host.go. It knows the functions that have no body.

package spu

func execute(opcode, imm int, a, b, c Qword) Qword
func Readch(channel int) uint32
func Readchcnt(channel int) uint32
func Writech(channel int, word uint32)
func Expect(condition, expected bool) bool

// A generic function must have a body, so these have one that is never used.

func Cast[To, From Vector](v From) To              { panic(0) }
func Vectors[V Of[E], E Number](s []E) []V         { panic(0) }
func kindOf[T any]() kind                          { panic(0) }
func preferred[T Data | int](x T) Qword            { panic(0) }
func locate[T Data](s []T) (address, bytes uint32) { panic(0) }

// The channels that describe a DMA command: its local address, the two words of its effective address, and so on.
const (
	lsaChannel = 16 + iota
	eahChannel
	ealChannel
	sizeChannel
	tagChannel
	commandChannel
)

// transfer starts a DMA command. For one that has a list, the list's address and size take the place of the low word of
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
