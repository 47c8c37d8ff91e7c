package asm

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
)

func TestVerifierRejectsWrongAllocations(t *testing.T) {
	callee := Build("callee", func(b *Builder) { b.Result(b.A(b.Il(1), b.Il(2))) })
	var first, second, kept Reg
	write := func(b *Builder) {
		first, second = b.Il(1), b.Il(2)
		b.Fence()
		kept = b.A(first, second)
		b.Result(b.A(kept, b.Call(callee)))
	}
	for want, spoil := range map[string]func(p *program){
		"":             func(*program) {},
		"shares $":     func(p *program) { p.assigned[first] = p.assigned[second] },
		"destroys $2":  func(p *program) { p.assigned[kept] = firstFree },
		"destroys $0":  func(p *program) { p.assigned[p.link] = abi.LinkRegister },
		"must be in $": func(p *program) { p.assigned[p.result] = 100 },
	} {
		b := newBuilder("spoiled", efforts[0])
		b.link = b.newReg(here(), abi.LinkRegister)
		b.Fence()
		write(b)
		b.finish()
		if err := b.run(routinePasses); err != nil {
			t.Fatal(err)
		}
		spoil(b.program)
		b.verifyAllocation()
		if (b.err == nil) != (want == "") || (b.err != nil && !strings.Contains(b.err.Error(), want)) {
			t.Errorf("got %v, want %q", b.err, want)
		}
	}
}
