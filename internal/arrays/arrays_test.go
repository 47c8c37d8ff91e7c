package arrays

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/testenv"
)

// file builds a .npy file whose header lacks NumPy's trailing comma.
func file(descr, fortran, shape string, data any) []byte {
	dict := fmt.Sprintf("{'shape': %s, 'descr': '%s', 'fortran_order': %s}", shape, descr, fortran)
	order := binary.ByteOrder(binary.LittleEndian)
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	b := append([]byte(magic+"\x01\x00"), byte(len(dict)), 0) // version 1.0, and the header's length
	b = append(b, dict...)
	b, _ = binary.Append(b, order, data)
	return b
}

func parse[T Element](b []byte) (Array[T], error) {
	r := io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))
	h, err := inspect(r)
	if err != nil {
		return Array[T]{}, err
	}
	return decode[T](r, h)
}

func reads[T Element](t *testing.T, b []byte, want ...T) {
	t.Helper()
	a, err := parse[T](b)
	if err != nil || !slices.Equal(a.Data, want) {
		t.Errorf("%q as %T: got %v, %v; want %v", b, want, a.Data, err, want)
	}
}

func TestEveryDtype(t *testing.T) {
	for descr, data := range map[string]any{
		"u1": []uint8{1, 100}, "u2": []uint16{1, 100}, "u4": []uint32{1, 100}, "u8": []uint64{1, 100},
		"i1": []int8{1, 100}, "i2": []int16{1, 100}, "i4": []int32{1, 100}, "i8": []int64{1, 100},
		"f2": []uint16{0x3c00, 0x5640}, "f4": []float32{1, 100}, "f8": []float64{1, 100},
	} {
		for _, order := range []string{"<", ">"} {
			b := file(order+descr, "False", "(2L,)", data)
			reads[float64](t, b, 1, 100)
			reads[float32](t, b, 1, 100)
			reads[complex64](t, b, 1, 100)
			reads[int32](t, b, 1, 100)
			reads[uint32](t, b, 1, 100)
			reads[uint16](t, b, 1, 100)
			reads[uint8](t, b, 1, 100)
		}
	}
	reads[complex64](t, file(">c16", "False", "(2,)", []complex128{1 + 2i, -3i}), 1+2i, -3i)
	reads[float32](t, file("<f8", "False", "(2,)", []float64{1e-60, 1}), 0, 1)
	reads[int32](t, file("|b1", "False", "(2,)", []bool{true, false}), 1, 0)
	reads(t, file("<f2", "False", "(2,)", []uint16{0x8001, 0xfc00}), -0x1p-24, math.Inf(-1))
}

func TestIntegersAreNeverRounded(t *testing.T) {
	reads[float64](t, file("<i8", "False", "(3,)", []int64{1<<53 - 1, 1700000000 << 30, math.MinInt64}),
		1<<53-1, 1700000000<<30, -1<<63)
	reads[float32](t, file(">i4", "False", "(3,)", []int32{0, -0xffffff, 0x7fffff00}), 0, -0xffffff, 0x7fffff00)
	one := func(descr string, data any) []byte { return file(descr, "False", "(1,)", data) }
	pair := file("<i8", "False", "(2,)", []int64{0, 1700000000000000100})
	for want, err := range map[string]error{
		"[1] is 1700000000000000100, which float64": refusal[float64](pair),
		"is -9007199254740993, which float64":       refusal[float64](one(">i8", []int64{-(1<<53 + 1)})),
		"is 18446744073709551615, which float64":    refusal[float64](one("<u8", []uint64{math.MaxUint64})),
		"is -16777217, which float32":               refusal[float32](one("<i4", []int32{-(1<<24 + 1)})),
		"is 16777217, which complex64":              refusal[complex64](one("<u4", []uint32{1<<24 + 1})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func refusal[T Element](b []byte) error {
	_, err := parse[T](b)
	return err
}

func TestFortranOrder(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.IntRange(1, 4), 0, 3).Draw(t, "shape")
		shape = append(shape, rapid.IntRange(1, 70).Draw(t, "last"))
		data := make([]int32, count(shape))
		for i := range data {
			data[i] = int32(i)
		}
		a, err := parse[int32](file("<i4", "True", tuple(shape), data))
		if err != nil {
			t.Fatal(err)
		}
		for i, v := range a.Data {
			got, want := position(int(v), shape, true), position(i, shape, false)
			if got != want {
				t.Fatalf("element %s landed at %s", got, want)
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	asInt := refusal[int32]
	_, overflow := parse[complex64](file("<c16", "False", "(2,)", []complex128{1, 1e300i}))
	_, underflow := parse[float32](file("<f8", "False", "(2,)", []float64{0, -1e-60}))
	for want, err := range map[string]error{
		"1e-60, which under": underflow,
		"end its name":       CheckName("a.csv"),
		"create the folder":  CheckName(filepath.Join(t.TempDir(), "a", "b.npy")),
		"not a .npy":         asInt([]byte("PK\x03\x04 an archive")),
		"damaged":            asInt([]byte(magic + "\x02\x00\xff\xff\xff\xff")),
		"astype":             asInt(file("|O", "False", "(1,)", []byte{0})),
		"empty":              asInt(file("<i4", "False", "(3, 0)", []byte{})),
		"cut short":          asInt(file("<i4", "False", "(30000, 30000)", []byte{0})),
		"over the limit":     asInt(file("<i4", "False", "(4294967296, 4294967296)", []byte{0})),
		"real part":          asInt(file("<c8", "False", "(1,)", []complex64{1})),
		"[1, 0] is 0.5":      asInt(file("<f8", "True", "(2, 2)", []float64{0, 0.5, 0, 0})),
		"is 2.147483648e+09": asInt(file("<u4", "False", "(1,)", []uint32{1 << 31})),
		"is NaN":             asInt(file("<f8", "False", "(1,)", []float64{math.NaN()})),
		"[1] is 1e+300":      overflow,
		"[1, 0] is +Inf":     Array[float64]{[]int{2, 2}, []float64{0, 1, math.Inf(1), math.NaN()}}.CheckFinite(),
		"do not make":        Write(os.DevNull, Array[int32]{Shape: []int{2}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAgreesWithNpyio(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npy")
	want := Array[complex64]{[]int{2, 1, 3}, []complex64{1, 2i, 3, 4, 5, 6 - 1i}}
	if err := Write(path, want); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err != nil || f.DType != "complex64" || f.Len() != 6 {
		t.Fatalf("opened %v, %v", f, err)
	}
	got, err := LoadFinite[complex64](f)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read back %v, %v", got, err)
	}
	b, _ := os.ReadFile(path)
	r, err := npy.NewReader(bytes.NewReader(b))
	if err != nil {
		t.Fatal(err)
	}
	theirs := Array[complex64]{Shape: r.Header.Descr.Shape}
	err = r.Read(&theirs.Data)
	if err != nil || !reflect.DeepEqual(theirs, want) {
		t.Errorf("npyio read %v, %v", theirs, err)
	}

	long := make([]float64, 2*chunk+1)
	long[chunk], long[2*chunk] = 1, 2
	var buf bytes.Buffer
	if err := npy.Write(&buf, long); err != nil {
		t.Fatal(err)
	}
	a, err := parse[uint16](buf.Bytes())
	if err != nil || a.Data[chunk] != 1 || a.Data[2*chunk] != 2 {
		t.Errorf("misread npyio's file: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(file(">f2", "True", "(2, 1, 2)", []uint16{1, 2, 3, 4}))
	f.Add(file("<c16", "False", "()", []complex128{1}))
	f.Fuzz(func(t *testing.T, b []byte) {
		parse[uint16](b)
		a, err := parse[complex64](b)
		if err == nil && (len(a.Data) == 0 || len(a.Data) > len(b)) {
			t.Errorf("%d elements from %d bytes", len(a.Data), len(b))
		}
	})
}

func BenchmarkRead200MB(b *testing.B) {
	longrun.Mark(b)
	for _, c := range [][2]string{{"<f8", "False"}, {"<i8", "False"}, {">f8", "False"}, {"<f8", "True"}} {
		b.Run("dtype="+c[0]+"/fortran="+c[1], func(b *testing.B) {
			data := file(c[0], c[1], "(5000, 5000)", make([]byte, 200e6))
			b.SetBytes(200e6)
			for b.Loop() {
				if _, err := parse[float64](data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
