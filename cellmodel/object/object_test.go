package object_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/object"
)

func sample(t testing.TB) (*object.Image, []byte) {
	m, err := asmtext.Assemble("t", "f: lqr $3,x; bi $0; _start: brsl $0,f; stop 1; .data; x: .long 7")
	var file bytes.Buffer
	if err != nil || m.WriteELF(&file) != nil {
		t.Fatal(err)
	}
	return m, file.Bytes()
}

func TestELFReadsBack(t *testing.T) {
	m, file := sample(t)
	got, err := object.ReadELF("t", file)
	if clear(m.Lines); err != nil || !reflect.DeepEqual(got, m) {
		t.Errorf("got %+v, %v; want %+v", got, err, m)
	}
}

func TestDamagedELF(t *testing.T) {
	_, file := sample(t)
	for n := range file {
		if _, err := object.ReadELF("t", file[:n]); err == nil && n < len(file)-40 {
			t.Errorf("its first %d bytes load", n)
		}
	}
	for _, c := range []struct {
		offset int
		word   uint32
		want   string
	}{
		{16, 2<<16 | 20, "not an SPU program"},
		{16, 1<<16 | 23, "link it"},
		{24, 0x1000, "at its entry"},
		{52 + 4, 1 << 20, "cut short"},
		{52 + 8, 0xfffffff0, "does not fit"},
		{52 + 20, 1 << 30, "does not fit"},
	} {
		bad := bytes.Clone(file)
		binary.BigEndian.PutUint32(bad[c.offset:], c.word)
		if _, err := object.ReadELF("t", bad); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%#x at %d: got %v, want %q", c.word, c.offset, err, c.want)
		}
	}
}

func FuzzReadELF(f *testing.F) {
	_, file := sample(f)
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := object.ReadELF("t", file)
		if err != nil {
			return
		}
		var out bytes.Buffer
		if err := m.WriteELF(&out); err != nil || asmtext.Write(io.Discard, m) != nil {
			t.Fatal(err)
		}
		if again, err := object.ReadELF("t", out.Bytes()); err != nil || !bytes.Equal(again.Bytes, m.Bytes) {
			t.Errorf("it does not read back: %v", err)
		}
	})
}

func ExampleFromRoutine() {
	double := asm.Build("double", func(b *asm.Builder) {
		x := b.Arg()
		b.Result(b.A(x, x))
	})
	var file bytes.Buffer
	object.FromRoutine(double).WriteELF(&file)
	image, _ := object.ReadELF("double.elf", file.Bytes())
	fmt.Println(image.Locate(0), image.Inst(0).Op)
	// Output: double+0x0 a
}
