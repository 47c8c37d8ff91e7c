package cellss

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// The runtime trusts each parameter's direction. A task that leaves part of an Out
// block as it found it would store whatever the local store held, and one that
// changes an In block would spoil it for the later tasks on its SPE. Exact mode
// catches both, at no cost in modelled time.

// unwritten fills an Out block before its task runs. It is long enough that no
// result will equal it by chance.
const (
	unwritten      uint64 = 0xc3a5_c85c_97cb_3127
	unwrittenBytes int    = 8
)

// blockOf returns the local store's copy of a step's ith block.
func (x *executor) blockOf(st *step, i int) []byte {
	return x.Peek(x.blocks+st.moves[i].offset, st.uses[i].bytes)
}

// markBlocks prepares for checkBlocks, before a task runs.
func (x *executor) markBlocks(st *step) {
	x.inputs = x.inputs[:0]
	for i, u := range st.uses {
		block := x.blockOf(st, i)
		if !u.writes {
			x.inputs = append(x.inputs, block...)
		}
		if u.reads {
			continue
		}
		for at := 0; at < len(block); at += unwrittenBytes {
			binary.NativeEndian.PutUint64(block[at:], unwritten)
		}
	}
}

// checkBlocks fails a task that has not kept to its parameters' directions.
func (x *executor) checkBlocks(st *step) {
	inputs := x.inputs
	for i, u := range st.uses {
		block := x.blockOf(st, i)
		if !u.writes {
			if !bytes.HasPrefix(inputs, block) {
				x.failParam(st, i, "the routine changed this In block")
			}
			inputs = inputs[len(block):]
		}
		if u.reads {
			continue
		}
		for at := 0; at < len(block); at += unwrittenBytes {
			if binary.NativeEndian.Uint64(block[at:]) == unwritten {
				x.failParam(st, i, fmt.Sprintf("the routine left byte %d of this Out block unwritten", at))
			}
		}
	}
}

// failParam ends the run, and names the first parameter that has one of a step's uses.
func (x *executor) failParam(st *step, use int, mistake string) {
	param := bytes.IndexByte(st.params[:], uint8(use)) + 1
	x.Fail(fmt.Errorf("task %s, parameter %d: %s; declare it InOut", st.task.Routine.Name, param, mistake))
}
