package rc5cell

import (
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rc5"
	"github.com/cellbench/cellbench/kernels/rc5/rc5cell/internal/vector"
)

const (
	groupBytes = kit.Lanes * rc5.BlockSize // the size of a [vector.Group]
	pairBytes  = 2 * kit.Quadword          // the size of a [vector.Pair]
)

// A cipher is a compiled routine that encrypts or decrypts in place, and the keys for it. The routine takes two slices:
// the keys, and the data.
type cipher struct {
	routine *asm.Routine
	keys    []uint32 // the schedule, in the layout that the routine takes
	// keysElement and dataElement are the sizes in bytes of one element of each slice.
	keysElement, dataElement int
}

// verbs gives the start of a routine's name for each case. A vector variant's routine adds its [kit.Suffix].
var verbs = map[string]string{"encrypt": "Encrypt", "decrypt": "Decrypt"}

// newCipher returns the routine and the keys of the problem's case and variant.
func (p *problem) newCipher() cipher {
	verb := verbs[p.Case()]
	if p.Variant() == "reference" {
		return cipher{routine: plain()[verb], keys: p.schedule, keysElement: kit.Word, dataElement: 1}
	}
	name := verb + kit.Suffix(p.Variant())
	routine := vectorised()[name]
	c := cipher{routine: routine, keysElement: pairBytes, dataElement: groupBytes}
	for _, word := range p.schedule { // each key fills a vector, since every lane's block uses the same key
		c.keys = append(c.keys, slices.Repeat([]uint32{word}, kit.Lanes)...)
	}
	return c
}

// lengthArgs lists the arguments on which a routine's time depends, counted from 0. A slice is two arguments, its
// address and its length, so these are the lengths of the two slices.
var lengthArgs = []int{1, 3}

// plain returns the routines of the reference variant, by name.
var plain = sync.OnceValue(func() kit.Program {
	functions := kit.Shapes{"Encrypt": lengthArgs, "Decrypt": lengthArgs}
	return kit.CompileOblivious(rc5.Source, compiler.Options{}, functions)
})

// vectorised returns the routines of the other variants, by name.
var vectorised = sync.OnceValue(func() kit.Program {
	functions := kit.Shapes{}
	for _, verb := range verbs {
		for _, variant := range []string{"simd", "unrolled", "tuned"} {
			functions[verb+kit.Suffix(variant)] = lengthArgs
		}
	}
	return kit.CompileOblivious(vector.Source, compiler.Options{}, functions)
})
