package ir

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

func TestRawLoadOfConstantIgnoresLowAddressBits(t *testing.T) {
	data := []byte("0123456789abcdefghijklmnopqrstuv")
	table := &Object{Size: len(data), Symbol: &asm.Symbol{Data: data}, ReadOnly: true}
	var f Func
	b := f.At(f.NewBlock())
	raw := Memory{Size: isa.Quadword, Whole: true, Raw: true}
	for offset := range len(data) {
		start := offset / isa.Quadword * isa.Quadword
		want := f.Quad([16]byte(data[start:]))
		if got := b.Load(f.Address(table, offset), raw); got != want {
			t.Errorf("a raw load at offset %d gives %v, want %v", offset, got, want)
		}
	}
}
