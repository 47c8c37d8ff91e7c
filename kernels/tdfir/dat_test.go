package tdfir

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/testenv"
)

func TestOfficialDataSets(t *testing.T) {
	for _, set := range []string{"1", "2"} {
		read := func(part string) Matrix {
			file, err := os.ReadFile(testenv.Data(t, "hpec-tdfir/"+set+"-tdFir-"+part+".dat"))
			if err != nil {
				t.Fatal(err)
			}
			m, err := ReadDat(bytes.NewReader(file))
			if err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(encode(t, m, binary.LittleEndian), file) {
				t.Errorf("set %s: the %s is not written back as it was", set, part)
			}
			return m
		}
		signals, filters := read("input"), read("filter")
		want := read("answer")
		out, err := NewOutput(signals, filters)
		if err != nil {
			t.Fatal(err)
		}
		eachImplementation(out, signals, filters, func(name string) {
			if err := Verify(out, want, filters.Cols); err != nil {
				t.Errorf("set %s, %s: %v", set, name, err)
			}
		})
	}
}

func encode(t testing.TB, m Matrix, order binary.ByteOrder) []byte {
	var file bytes.Buffer
	if err := WriteDat(&file, m, order); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// bigEndian spells a file as its words.
func bigEndian(words ...uint32) []byte {
	file, _ := binary.Append(nil, binary.BigEndian, words)
	return file
}

func TestBigEndianVector(t *testing.T) {
	file := bigEndian(0xDEADBEEF, 0x20002, 1, 2, 0x3f800000, 0xc0000000, 0, 0x3f000000)
	m, err := ReadDat(bytes.NewReader(file))
	if err != nil || m.Rows != 1 || m.Cols != 2 || !slices.Equal(m.Data, []complex64{1 - 2i, 0.5i}) {
		t.Errorf("got %v, %v", m, err)
	}
}

// badFiles are keyed by a part of the error that each must give.
var badFiles = map[string][]byte{
	"ends inside its header":         bigEndian(0xDEADBEEF, 0x20003, 2, 1),
	"not an HPEC":                    []byte("1,2\n3,4\n"),
	"version 1":                      bigEndian(0xDEADBEEF, 0x10003, 2, 1, 1, 0, 0),
	"real values":                    bigEndian(0xDEADBEEF, 0x20001, 2, 1, 1, 0),
	"3 dimensions":                   bigEndian(0xDEADBEEF, 0x20003, 3, 1, 1, 1, 0, 0),
	"is 4294967295x0":                bigEndian(0xDEADBEEF, 0x20003, 2, 1<<32-1, 0),
	"promises 1x2 values":            bigEndian(0xDEADBEEF, 0x20003, 2, 1, 2, 0, 0, 0),
	"promises 2147483648x1073741824": bigEndian(0xDEADBEEF, 0x20003, 2, 1<<31, 1<<30), // 2^64 bytes
	"goes on after":                  bigEndian(0xDEADBEEF, 0x20003, 2, 1, 1, 0, 0, 0),
}

func TestBadFilesAreRefused(t *testing.T) {
	for want, file := range badFiles {
		_, err := ReadDat(bytes.NewReader(file))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	var file bytes.Buffer
	err := WriteDat(&file, Matrix{Rows: 2, Cols: 2}, binary.BigEndian)
	if err == nil || file.Len() > 0 {
		t.Errorf("a matrix without data: got %v and %d bytes", err, file.Len())
	}
}

func FuzzReadDat(f *testing.F) {
	for _, file := range badFiles {
		f.Add(file)
	}
	m, _, _ := randomProblem(2, 3, 1)
	f.Add(encode(f, m, binary.LittleEndian))
	f.Add(encode(f, m, binary.BigEndian))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := ReadDat(bytes.NewReader(file))
		if err != nil {
			return
		}
		var order binary.ByteOrder = binary.LittleEndian
		if file[0] == 0xDE {
			order = binary.BigEndian
		}
		const matrixHeader = 20 // bytes; a vector's is shorter
		values := encode(t, m, order)[matrixHeader:]
		if !bytes.HasSuffix(file, values) || len(file)-len(values) > matrixHeader {
			t.Errorf("%x is read as %v", file, m)
		}
	})
}
