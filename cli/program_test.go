package cli

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
)

// elfOf assembles a source, and marks the executable as being for a machine.
func elfOf(t *testing.T, machine elf.Machine, source string, included []byte) []byte {
	options := asmtext.Options{ReadFile: func(string) ([]byte, error) { return included, nil }}
	image, err := asmtext.Link([]asmtext.Source{{Name: "t.s", Text: source}}, options)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := image.WriteELF(&file); err != nil {
		t.Fatal(err)
	}
	binary.BigEndian.PutUint16(file.Bytes()[18:], uint16(machine))
	return file.Bytes()
}

func TestChoosingAnEmbeddedImage(t *testing.T) {
	const spu elf.Machine = 23
	inner := elfOf(t, spu, "stop 1", nil)
	const none, one, two = "nop", `nop; first: .incbin "f"`, `nop; first: .incbin "f"; second: .incbin "f"`
	for _, c := range []struct{ outer, image, want string }{
		{none, "", "embeds none"},
		{one, "", "ppu[0] <nil>"},
		{two, "", "choose one with --image: 0 or first (16 bytes), 1 or second (16 bytes)"},
		{two, "1", "ppu[1] <nil>"},
		{two, "second", "ppu[1] <nil>"},
		{two, "2", "choose one of: 0 or first"},
	} {
		image, err := programFlags{Image: c.image}.readELF("ppu", elfOf(t, elf.EM_PPC, c.outer, inner))
		got := fmt.Sprint(err)
		if err == nil {
			got = image.Name + " " + got
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with --image %q: got %q, want %q", c.outer, c.image, got, c.want)
		}
	}
}
