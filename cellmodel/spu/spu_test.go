package spu

import (
	"slices"
	"testing"
)

// That compiled code gives the same bits as the host is tested in package compiler. This tests what they are.
func TestIntrinsicsMeanWhatCSays(t *testing.T) {
	a, b := Int4{1, -2, 3, 4}, Int4{5, 6, -7, 4}
	x := Float4{1, 2, 3, 4}
	for i, c := range [][2]any{
		{Sub(a, b), Int4{-4, -8, 10, 0}},
		{Cmpgt(a, b), Int4{0, 0, -1, 0}},
		{Sel(a, b, Maskw(0b1001)), Int4{5, -2, 3, 4}},
		{Rlmaska(a, -1), Int4{0, -1, 1, 2}},
		{Rlqwbyte(a, 4), Int4{-2, 3, 4, 1}},
		{Rlmaskqwbytebc(Uint4{0x10000}, -12), Uint4{1}},
		{Rlmaskqw(Rlmaskqwbytebc(Uint4{0x10000}, 7-12), -12), Uint4{0x10}},
		{Insert(9, a, 2), Int4{1, -2, 9, 4}},
		{Genb(a, b), Int4{0, 1, 0, 1}},
		{Nmsub(x, x, Splats[Float4](1)), Float4{0, -3, -8, -15}},
		{Msub(Double2{2, 3}, Double2{4, 5}, Double2{1, 1}), Double2{7, 14}},
		{Cast[Ushort8](Uint4{0x10002}), Ushort8{1, 2}},
		{Mulo[Int4](Short8{9, -3}, Short8{9, 5}), Int4{-15}},
		{Promote[Short8](7, 5)[5], int16(7)},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}

func TestHostDMAIsBigEndian(t *testing.T) {
	Host.Memory = make([]byte, 64)
	MfcPut([]uint32{1, 2, 3, 4}, 16, 0)
	got := make([]uint16, 8)
	MfcGetl(got, 0, []ListElement{16<<32 | 16}, 0)
	want := []uint16{0, 1, 0, 2, 0, 3, 0, 4}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHostListElementsKeepTheirPlaceInAQuadword(t *testing.T) {
	Host.Memory = make([]byte, 32)
	MfcPut([]uint32{1, 2, 3, 4, 5, 6, 7, 8}, 0, 0)
	got := make([]uint32, 12)
	MfcGetl(got, 0, []ListElement{4<<32 | 4, 8<<32 | 24, 16 << 32}, 0)
	want := []uint32{0, 2, 0, 0, 0, 0, 7, 8, 1, 2, 3, 4}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnEmptyListElementTakesNoRoom(t *testing.T) {
	Host.Memory = make([]byte, 32)
	MfcPut([]uint32{1, 2, 3, 4, 5, 6, 7, 8}, 0, 0)
	got := make([]uint32, 8)
	const emptyAt4 = 4
	MfcGetl(got, 0, []ListElement{emptyAt4, 16<<32 | 16, emptyAt4, 16 << 32, emptyAt4}, 0)
	want := []uint32{5, 6, 7, 8, 1, 2, 3, 4}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The SPU has no single-precision NaNs, so the bits of a signalling NaN are a number that DMA must not change.
func TestHostDMAKeepsTheBitsOfFloats(t *testing.T) {
	bits := Uint4{0x7f800001, 0xffa00000, 1, 0x3f800000}
	Host.Memory = make([]byte, 16)
	MfcPut([]Float4{Cast[Float4](bits)}, 0, 0)
	if got := Cast[Uint4](Qword(Host.Memory)); got != bits {
		t.Errorf("put %#x, want %#x", got, bits)
	}
	MfcPut([]Uint4{bits}, 0, 0)
	floats := make([]Float4, 1)
	MfcGet(floats, 0, 0)
	if got := Cast[Uint4](floats[0]); got != bits {
		t.Errorf("got %#x, want %#x", got, bits)
	}
}
