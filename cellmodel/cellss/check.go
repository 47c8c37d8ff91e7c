package cellss

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// The runtime trusts each parameter's direction. If a task left part of an Out block
// unwritten, stale local-store bytes would reach main memory. If it changed an In block,
// later tasks on the same SPE would see the change. Exact mode, which runs every routine
// on real data, checks for both mistakes at no cost in modelled time.

// unwritten is the pattern that fills an Out block before its task runs. Its bits are arbitrary,
// and it is long enough that no result will equal it by chance. In return, the check misses a gap
// in the task's output that does not cover a whole aligned copy of the pattern.
const (
	unwritten      uint64 = 0xc3a5_c85c_97cb_3127
	unwrittenBytes int    = 8
)

// blockOf returns the local store's copy of a step's ith block.
func (x *executor) blockOf(st *step, i int) []byte {
	return x.Peek(x.address(st, i), st.uses[i].bytes)
}

// markBlocks prepares for checkBlocks before a task runs: it saves a copy of each In block,
// and fills each Out block with the pattern unwritten.
func (x *executor) markBlocks(st *step) {
	x.inputs = x.inputs[:0]
	for i, u := range st.uses {
		data := x.blockOf(st, i)
		switch {
		case u.isIn():
			x.inputs = append(x.inputs, data...)
		case u.isOut():
			for at := 0; at < len(data); at += unwrittenBytes {
				binary.NativeEndian.PutUint64(data[at:], unwritten)
			}
		}
	}
}

// checkBlocks ends the run if a task has changed an In block, or left 8 aligned bytes of an Out block unwritten.
func (x *executor) checkBlocks(st *step) {
	inputs := x.inputs
	for i, u := range st.uses {
		data := x.blockOf(st, i)
		switch {
		case u.isIn():
			before := inputs[:len(data)]
			inputs = inputs[len(data):]
			if !bytes.Equal(data, before) {
				x.failParam(st, i, "the routine changed this In block")
			}
		case u.isOut():
			for at := 0; at < len(data); at += unwrittenBytes {
				if binary.NativeEndian.Uint64(data[at:]) == unwritten {
					x.failParam(st, i, fmt.Sprintf("the routine left byte %d of this Out block unwritten", at))
				}
			}
		}
	}
}

// failParam ends the run with an error that names the first parameter that shares st.uses[i].
func (x *executor) failParam(st *step, i int, mistake string) {
	param := slices.Index(st.params[:], uint8(i)) + 1 // messages count from 1
	x.Fail(fmt.Errorf("task %s, parameter %d: %s; declare it InOut", st.task.Routine.Name, param, mistake))
}
