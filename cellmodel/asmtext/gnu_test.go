package asmtext

import (
	"bytes"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cellbench/cellbench/cellmodel/object"
)

// link assembles and links a txtar archive, in which a line "-- NAME --" starts another file. Text before the first
// such line is the source a.s. A file whose name has a folder is not a source, but can be included.
func link(text string, options Options) (*object.Image, error) {
	archive := txtar.Parse([]byte(text))
	var sources []Source
	if len(archive.Comment) > 0 {
		sources = append(sources, Source{"a.s", string(archive.Comment)})
	}
	contents := map[string][]byte{}
	for _, f := range archive.Files {
		contents[f.Name] = f.Data
		if !strings.Contains(f.Name, "/") {
			sources = append(sources, Source{f.Name, string(f.Data)})
		}
	}
	options.ReadFile = func(path string) ([]byte, error) {
		data, ok := contents[filepath.ToSlash(path)]
		if !ok {
			return nil, fs.ErrNotExist
		}
		return data, nil
	}
	return Link(sources, options)
}

type gnuCase struct {
	source string
	want   []byte
}

// gnuCases reads testdata/gnu.txt, which pairs sources with the bytes that GNU's binutils made of them.
func gnuCases(t testing.TB) (cases []gnuCase) {
	text, err := os.ReadFile("testdata/gnu.txt")
	if err != nil {
		t.Fatal(err)
	}
	for paragraph := range strings.SplitSeq(plainText(text), "\n\n") {
		source, words, isCase := strings.Cut(paragraph, "\n=>")
		if !isCase {
			continue
		}
		c := gnuCase{source: source}
		for word := range strings.FieldsSeq(strings.ReplaceAll(words, "=>", "")) {
			if digits, isAddress := strings.CutSuffix(word, ":"); isAddress {
				address, _ := strconv.ParseInt(digits, 16, 0)
				c.want = append(c.want, make([]byte, int(address)-len(c.want))...)
				continue
			}
			c.want, err = hex.AppendDecode(c.want, []byte(word))
			if err != nil {
				t.Fatal(err)
			}
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	return cases
}

func TestAgreesWithGNU(t *testing.T) {
	for _, c := range gnuCases(t) {
		m, err := link(c.source, Options{})
		if err == nil {
			err = m.Unlinked
		}
		if err != nil {
			t.Errorf("%s\n%v", c.source, err)
			continue
		}
		got := bytes.TrimRight(m.Bytes, "\x00")
		want := bytes.TrimRight(c.want, "\x00")
		if !bytes.Equal(got, want) {
			t.Errorf("%s\ngives %x,\n  not %x", c.source, got, want)
		}
	}
}
