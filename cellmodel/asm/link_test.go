package asm

import (
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

func TestLinkedSymbolsHaveDistinctNames(t *testing.T) {
	m := &Module{Name: "names", Timing: isa.CellBE}
	var entries []*Symbol
	for _, name := range []string{"f", "f.2", "f", "f"} {
		s := &Symbol{Name: name}
		err := m.Define(s, func(f *Function) {
			f.Entry()
			f.Params(nil)
			f.Return(nil, NoHint)
		})
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, s)
	}
	routines, err := m.Link(entries...)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, symbol := range routines[0].Linkage.Symbols {
		got = append(got, symbol.Name)
	}
	want := []string{"f", "f.2", "f.3", "f.4"}
	if !slices.Equal(got, want) {
		t.Errorf("the names are %q, want %q", got, want)
	}
}
