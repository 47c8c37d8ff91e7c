package cellss_test

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/cellss"
)

// copy32 copies 32 bytes from its first block to its second.
var copy32 = asm.Build("copy32", func(b *asm.Builder) {
	from, to := b.Arg(), b.Arg()
	b.Stqd(b.Lqd(0, from), 0, to)
	b.Stqd(b.Lqd(16, from), 16, to)
})

func TestATaskMustKeepToItsDirections(t *testing.T) {
	for want, second := range map[string]cellss.Param{
		"parameter 2: the routine left byte 32 of this Out block unwritten": cellss.Out(48),
		"parameter 2: the routine changed this In block":                    cellss.In(32),
	} {
		task := cellss.NewTask(copy32, cellss.In(32), second)
		chip := newChip(cellmodel.Exact)
		data := chip.Alloc(128)
		cellmodel.Put(chip, data, []uint32{1})
		err := chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
			rt := cellss.Start(ppe, cellss.Options{SPEs: 1}, task)
			rt.Call(task, data, data+64)
			rt.Finish()
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTouchingABlockBeforeWaitOn(t *testing.T) {
	const input, output, unused = 0, 64, 96 // offsets
	task := cellss.NewTask(copy32, cellss.In(64), cellss.Out(32))
	put, get := cellmodel.Put[uint32], cellmodel.Get[uint32]
	for _, c := range []struct {
		name   string
		touch  func(*cellmodel.Chip, cellmodel.EA, []uint32)
		offset int
		wait   bool
		want   string // in the error; "" for none
	}{
		{"read an output", get, output + 28, false, "it reads the block of 32 bytes"},
		{"write an output", put, output, false, "it writes to the block of 32 bytes"},
		{"write an input", put, input, false, "it writes to the block of 64 bytes"},
		{"read an input", get, input, false, ""},
		{"write beside them", put, unused, false, ""},
		{"read after WaitOn", get, output, true, ""},
		{"write after WaitOn", put, output, true, ""},
	} {
		chip := newChip(cellmodel.Exact)
		data := chip.Alloc(128)
		err := chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
			rt := cellss.Start(ppe, cellss.Options{SPEs: 1}, task)
			rt.Call(task, data+input, data+output)
			ppe.Work("time for the task to finish", 1e7)
			ppe.Sync()
			if c.wait {
				rt.WaitOn(data+output, 32)
			}
			c.touch(chip, data.Add(c.offset), make([]uint32, 1))
			rt.Finish()
		})
		switch {
		case c.want == "" && err != nil:
			t.Errorf("%s: %v", c.name, err)
		case c.want == "":
		case err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "guard_test.go:"):
			t.Errorf("%s: got %v, want %q at a line of this file", c.name, err, c.want)
		}
	}
}
