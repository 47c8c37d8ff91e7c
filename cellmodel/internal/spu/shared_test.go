package spu_test

import (
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// load assembles a program that ends in a stop, and writes it at address 0.
func load(t *testing.T, core *spu.Core, source string) {
	t.Helper()
	image, err := asmtext.Assemble("shared.s", source+"; stop")
	if err != nil {
		t.Fatal(err)
	}
	core.LoadCode(0, image.Bytes)
	core.PC = 0
}

// sharing returns a core that has run a program, and the reason why that ended.
func sharing(t *testing.T, shared *spu.SharedCode, source string) (*spu.Core, spu.Reason) {
	t.Helper()
	core := spu.New(isa.CellBE, isa.LocalStore, false)
	core.Shared = shared
	load(t, core, source)
	return core, core.Run(math.MaxInt32).Reason
}

func TestCoresShareOnlyTheSameWords(t *testing.T) {
	shared := new(spu.SharedCode)
	first, _ := sharing(t, shared, "il $3,1; ai $3,$3,1")
	second, _ := sharing(t, shared, "il $3,1; ai $3,$3,1")
	other, _ := sharing(t, shared, "il $3,1; ai $3,$3,2")
	if first.BlockAt(0).Last() != second.BlockAt(0).Last() {
		t.Error("the same block was decoded twice")
	}
	if first.Reg[3] != spu.Splat(2) || second.Reg[3] != spu.Splat(2) || other.Reg[3] != spu.Splat(3) {
		t.Errorf("the results are %v, %v and %v", first.Reg[3], second.Reg[3], other.Reg[3])
	}

	load(t, second, "il $3,1; ai $3,$3,4")
	second.Run(math.MaxInt32)
	if second.Reg[3] != spu.Splat(5) {
		t.Errorf("after shared code was overwritten, the result is %v", second.Reg[3])
	}
}

func TestSharedCodeLeavesEachCoreItsFlags(t *testing.T) {
	const overflow = "ilhu $3,0x7f00; fm $3,$3,$3; br 1f; 1:"
	const overflowAndDiffers = 5
	shared := new(spu.SharedCode)
	sharing(t, shared, overflow)

	late, _ := sharing(t, shared, overflow)
	load(t, late, "fscrrd $4")
	if reason := late.Run(math.MaxInt32).Reason; reason != spu.FlagsUnknown {
		t.Errorf("a read that came too late ended with %v", reason)
	}

	reader, reason := sharing(t, shared, overflow+"fscrrd $4")
	if reason != spu.Stopped || reader.Reg[4] != spu.Splat(overflowAndDiffers) {
		t.Errorf("a core that keeps flags ended with %v and read %x", reason, reader.Reg[4])
	}
}
