package object_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/disasm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

func sample(t testing.TB) (*object.Image, []byte) {
	m, err := asmtext.Assemble("t", "f: lqr $3,x; bi $0; _start: brsl $0,f; stop 1; .data; x: .long 7")
	var file bytes.Buffer
	if err == nil {
		err = m.WriteELF(&file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m, file.Bytes()
}

func TestELFReadsBack(t *testing.T) {
	m, file := sample(t)
	got, err := object.ReadELF("t", file)
	clear(m.Lines)
	if err != nil || !reflect.DeepEqual(got, m) {
		t.Errorf("got %+v, %v; want %+v", got, err, m)
	}
}

func TestSectionNamedWithZKeepsSymbols(t *testing.T) {
	m, file := sample(t)
	got, err := object.ReadELF("t", bytes.Replace(file, []byte(".data"), []byte(".zero"), 1))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Symbols, m.Symbols) {
		t.Errorf("got the symbols %v, want %v", got.Symbols, m.Symbols)
	}
}

func TestDamagedELF(t *testing.T) {
	_, file := sample(t)
	for n := range file {
		_, err := object.ReadELF("t", file[:n])
		if err == nil && n < len(file)-40 {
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
		{52 + 4, 1 << 20, "cut short"},
		{52 + 8, 0xfffffff0, "does not fit"},
		{52 + 20, 1 << 30, "does not fit"},
	} {
		bad := bytes.Clone(file)
		binary.BigEndian.PutUint32(bad[c.offset:], c.word)
		_, err := object.ReadELF("t", bad)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%#x at %d: got %v, want %q", c.word, c.offset, err, c.want)
		}
	}
}

func TestELFWithoutAnEntry(t *testing.T) {
	_, file := sample(t)
	binary.BigEndian.PutUint32(file[24:], 0x1000)
	m, err := object.ReadELF("t", file)
	if err != nil {
		t.Fatal(err)
	}
	if m.Runnable(isa.LocalStore) == nil {
		t.Error("it can run from nowhere")
	}
	m.Entry, err = m.Lookup("f")
	if err != nil || m.Runnable(isa.LocalStore) != nil {
		t.Errorf("its routine cannot run: %v", err)
	}
}

func TestLookup(t *testing.T) {
	m, err := asmtext.Link([]asmtext.Source{
		{Name: "a.s", Text: "nop; shared: nop; twice: nop; once: nop"},
		{Name: "b.s", Text: ".global shared; shared: nop; twice: nop"},
	}, asmtext.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"shared": "16 <nil>", "once": "12 <nil>", "twice": "2 local", "onc": `mean "once"`,
	} {
		got := fmt.Sprint(m.Lookup(name))
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// powerPC returns an executable with two copies of the sample in it: one under a symbol, and one behind a handle.
func powerPC(t testing.TB) []byte {
	_, inner := sample(t)
	const first, second, handle = 0x400, 0x800, 0xc00
	outer := object.New("outer", 0x1000)
	copy(outer.Bytes[first:], inner)
	copy(outer.Bytes[second:], inner)
	binary.BigEndian.PutUint64(outer.Bytes[handle:], 12<<32|second)
	outer.SetSymbols([]object.Symbol{{Name: "first_bin", Address: first}, {Name: "second", Address: handle}})
	var file bytes.Buffer
	if err := outer.WriteELF(&file); err != nil {
		t.Fatal(err)
	}
	binary.BigEndian.PutUint16(file.Bytes()[18:], uint16(elf.EM_PPC))
	return file.Bytes()
}

func TestFindEmbedded(t *testing.T) {
	want, _ := sample(t)
	file := powerPC(t)
	found, err := object.FindEmbedded(file)
	if err != nil || len(found) != 2 || !object.IsPowerPC(file) {
		t.Fatalf("found %d, %v", len(found), err)
	}
	for i, name := range []string{"first_bin", "second"} {
		e := found[i]
		if !slices.Equal(e.Names, []string{name}) || e.Size != len(want.Bytes) {
			t.Errorf("number %d is %v, of %d bytes", i, e.Names, e.Size)
		}
		m, err := object.ReadELF(name, e.Data)
		if err != nil || !bytes.Equal(m.Bytes, want.Bytes) {
			t.Errorf("%s does not load: %v", name, err)
		}
	}
}

func FuzzFindEmbedded(f *testing.F) {
	f.Add(powerPC(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		found, _ := object.FindEmbedded(file)
		for _, e := range found {
			if !object.IsELF(e.Data) {
				t.Errorf("%v is not an ELF file", e.Names)
			}
		}
	})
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
		if err := m.WriteELF(&out); err != nil {
			t.Fatal(err)
		}
		if err := disasm.Write(io.Discard, m); err != nil {
			t.Fatal(err)
		}
		again, err := object.ReadELF("t", out.Bytes())
		if err != nil || !bytes.Equal(again.Bytes, m.Bytes) {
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
