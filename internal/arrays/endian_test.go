package arrays

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"testing"
)

func TestBigEndian(t *testing.T) {
	checkBigEndian(t, []uint8{1, 2, 3})
	checkBigEndian(t, []uint16{0x0102, 0x0304, 0x0506})
	checkBigEndian(t, []int32{-2, 0x01020304, 7})
	checkBigEndian(t, []uint32{0xf1020304})
	checkBigEndian(t, []float32{0.1, -3e20})
	checkBigEndian(t, []float64{0.1, -3e200, 5})
	checkBigEndian(t, []complex64{0.1 + 0.7i, -3 + 4e9i})
}

// checkBigEndian holds both directions to package binary.
func checkBigEndian[T Element](t *testing.T, data []T) {
	want, _ := binary.Append(nil, binary.BigEndian, data)
	encoded := ToBigEndian(slices.Clone(data))
	if !bytes.Equal(encoded, want) {
		t.Errorf("%T became % x, want % x", data, encoded, want)
	}
	path := filepath.Join(t.TempDir(), "a.npy")
	if err := WriteBigEndian[T](path, want); err != nil {
		t.Fatal(err)
	}
	got, err := Read[T](path)
	if err != nil || !slices.Equal(got.Data, data) || !slices.Equal(got.Shape, []int{len(data)}) {
		t.Errorf("%T came back as %v, %v; want %v", data, got, err, data)
	}
}

func BenchmarkToBigEndian(b *testing.B) {
	data := make([]complex64, 1<<20)
	b.SetBytes(8 << 20)
	for b.Loop() {
		ToBigEndian(data)
	}
}
