package isa

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// One instruction of each encoding, with the word that the GNU assembler makes.
func TestKnownEncodings(t *testing.T) {
	for word, text := range map[uint32]string{
		0x34fa61b7: "lqd $55,-368($67)",
		0x289d7403: "stqx $3,$104,$117",
		0x3ee8248a: "cdd $10,32($73)",
		0x40f8b957: "il $87,-3726",
		0x43e96905: "ila $5,250578",
		0x1cd754f9: "ai $121,$41,-163",
		0xe9be8e6c: "fma $77,$28,$122,$108",
		0x76a42ff0: "csflt $112,$95,11",
		0x76283004: "cflts $4,$96,13",
		0x0fbf266c: "rothmi $108,$76,-4",
		0x7f331d80: "heqi $59,204",
		0x35002680: "bi $77",
		0x35082680: "bid $77",
		0x35900000: "hbrp",
		0x00500000: "syncc",
		0x00003f12: "stop 0x3f12",
		0x21a00e63: "wrch $ch28,$99",
		0x217ffe83: "brnz $3,.-12",
		0x127fff8b: "hbrr .+44,.-4",
	} {
		got := Disassemble(word)
		if got != text {
			t.Errorf("%08x prints as %q, want %q", word, got, text)
		}
	}
}

func TestOpcodesDoNotOverlap(t *testing.T) {
	for _, op := range Ops() {
		info := op.Info()
		for low := range uint16(1) << (11 - info.Form.opcodeBits) {
			got := byOpcode[info.Opcode|low]
			if got != op || info.Opcode&low != 0 {
				t.Errorf("%s overlaps %s", op, got)
			}
		}
	}
}

func TestDecodingSurvivesEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		in := Decode(random.Uint32())
		word, err := in.Encode()
		if err != nil {
			form := in.Op.Info().Form
			if in.Op != 0 && form != toInt && form != fromInt {
				t.Fatalf("%v: %v", in, err)
			}
			continue
		}
		again := Decode(word)
		if again != in {
			t.Fatalf("%+v came back as %+v", in, again)
		}
	}
}

func TestEncodeRefusesWhatDoesNotFit(t *testing.T) {
	for _, in := range []Inst{
		{}, {Op: Ai, Imm: 512}, {Op: Lqd, Imm: 8}, {Op: A, RT: 128}, {Op: Hbrr, Hinted: 1024}, {Op: A, Flags: Prefetch},
	} {
		if word, err := in.Encode(); err == nil {
			t.Errorf("%+v encodes as %08x", in, word)
		}
	}
}

func TestAReservedBitDoesNotHideAFeatureBit(t *testing.T) {
	for mnemonic, reserved := range map[string]Flags{
		"bie": Prefetch, "bid": Prefetch, "hbrp": EnableInterrupts, "syncc": DisableInterrupts,
	} {
		want, _ := Lookup(mnemonic)
		word, err := want.Encode()
		if err != nil {
			t.Fatal(err)
		}
		word |= uint32(reserved) << flagShift
		if got := Decode(word); got != want {
			t.Errorf("%08x decodes as %v, want %v", word, got, want)
		}
	}
}

func Example() {
	word, _ := Inst{Op: Fma, RT: 3, RA: 4, RB: 5, RC: 3}.Encode()
	in := Decode(word)
	fmt.Printf("%08x  %v  latency %d\n", word, in, CellBE.Latency(in.Op.Info().Class))
	// Output: e0614203  fma $3,$4,$5,$3  latency 6
}
