package load

import (
	"strings"
	"testing"
)

func loadFunction(body string) (*Program, error) {
	source := "package p\nimport \"" + VectorPath + "\"\nfunc F(v spu.Int4) {" + body + "}"
	return Load([]File{{Name: "p.go", Source: []byte(source)}})
}

func TestLibraryHasOnlyWhatIsNamed(t *testing.T) {
	p, err := loadFunction("spu.Add(v, v)")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"Add": true, "SiDfa": true, "execute": true, "Sub": false, "SiDfs": false} {
		got := p.loader.imported[VectorPath].Func(name) != nil
		if got != want {
			t.Errorf("spu.%s is loaded: %v", name, got)
		}
	}
	if p.Runtime("Move") == nil || p.Runtime("Flush") != nil {
		t.Error("a program that does not print must get the runtime, less its printing")
	}
}

func TestMistakenCaseIsStillExplained(t *testing.T) {
	_, err := loadFunction("spu.MAdd(v, v, v)")
	if err == nil || !strings.Contains(err.Error(), "but have Madd") {
		t.Errorf("got %v", err)
	}
}
