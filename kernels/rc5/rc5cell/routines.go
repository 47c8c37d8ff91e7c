package rc5cell

import (
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rc5"
	"github.com/cellbench/cellbench/kernels/rc5/rc5cell/internal/vector"
)

const (
	lanes      = kit.Quadword / kit.Word // of a vector, each of which works on one block
	groupBytes = lanes * rc5.BlockSize   // of a [vector.Group]
	pairBytes  = 2 * kit.Quadword        // of a [vector.Pair]
)

// A cipher is a routine that works in place. It takes two slices: the keys, and the data.
type cipher struct {
	routine *asm.Routine
	keys    []uint32 // as they lie in the local store
	// keyBytes and dataBytes are the sizes of the slices' elements.
	keyBytes, dataBytes int
}

// The Go functions of each case, and what each variant adds to their names.
var (
	verbs    = map[string]string{"encrypt": "Encrypt", "decrypt": "Decrypt"}
	suffixes = map[string]string{"simd": "SIMD", "unrolled": "Unrolled", "tuned": "Tuned"}
)

func (p *problem) cipher() cipher {
	verb := verbs[p.Case()]
	if p.Variant() == "reference" {
		return cipher{routine: plain()[verb], keys: p.schedule, keyBytes: kit.Word, dataBytes: 1}
	}
	routine := vectorised()[verb+suffixes[p.Variant()]]
	c := cipher{routine: routine, keyBytes: pairBytes, dataBytes: groupBytes}
	for _, word := range p.schedule {
		c.keys = append(c.keys, slices.Repeat([]uint32{word}, lanes)...)
	}
	return c
}

// lengths are the arguments on which a cipher's time depends, counted from 0: those of its two slices.
var lengths = []int{1, 3}

var plain = sync.OnceValue(func() map[string]*asm.Routine {
	return kit.CompileOblivious(rc5.Source, compiler.Options{}, kit.Shapes{"Encrypt": lengths, "Decrypt": lengths})
})

var vectorised = sync.OnceValue(func() map[string]*asm.Routine {
	functions := kit.Shapes{}
	for _, verb := range verbs {
		for _, suffix := range suffixes {
			functions[verb+suffix] = lengths
		}
	}
	return kit.CompileOblivious(vector.Source, compiler.Options{}, functions)
})

// PipeBound is the bytes per second of an experiment's SPEs if they issued only the cipher's own arithmetic, all of
// which is on the even pipe, at one instruction per cycle.
func PipeBound(e kernels.Experiment) float64 {
	const firstKeys = 2 // additions, before the rounds
	perRound := 6       // instructions
	if e.Case() == "decrypt" {
		perRound = 8
	}
	cyclesPerGroup := firstKeys + perRound*e.Int("rounds")
	return float64(e.SPEs()*groupBytes) / e.Machine.Seconds(int64(cyclesPerGroup))
}
