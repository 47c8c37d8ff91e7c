package spu

import (
	"math"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

func rrr(op isa.Op, t, a, b, c uint8) isa.Inst { return isa.Inst{Op: op, RT: t, RA: a, RB: b, RC: c} }

// The issue cycles are those of spu_timing's listing in IBM's SDK tutorial.
func TestEulerLoop(t *testing.T) {
	c := load(t,
		rrr(isa.A, 49, 8, 10, 0), rrr(isa.Lqx, 51, 6, 9, 0),
		rrr(isa.Ila, 47, 0, 0, 0), rrr(isa.Lqx, 52, 6, 11, 0),
		rrr(isa.Ai, 7, 7, 0, 0), rrr(isa.Fma, 50, 51, 12, 52),
		rrr(isa.Stqx, 50, 6, 11, 0), rrr(isa.Lqx, 48, 8, 10, 0),
		rrr(isa.Ai, 8, 8, 0, 0), rrr(isa.Lqa, 44, 0, 0, 0),
		rrr(isa.Lqx, 43, 6, 9, 0), rrr(isa.Rotqby, 46, 48, 49, 0),
		rrr(isa.Shufb, 45, 46, 46, 47), rrr(isa.Fm, 42, 12, 45, 0),
		rrr(isa.Fma, 41, 42, 44, 43), rrr(isa.Stqx, 41, 6, 9, 0),
		rrr(isa.Ai, 6, 6, 0, 0),
	)
	c.Reg[6] = Scalar(0x1000)
	var got []int64
	c.Observe = func(i *Issue) { got = append(got, i.Cycle) }
	c.Run(math.MaxInt64)
	want := []int64{0, 0, 1, 1, 2, 7, 13, 14, 15, 15, 16, 20, 24, 28, 34, 40, 41}
	if !slices.Equal(got[:len(want)], want) {
		t.Errorf("issue cycles %v, want %v", got, want)
	}
	if total := c.Pipeline.Cycles.Total(); total != c.Pipeline.Cycle {
		t.Errorf("causes cover %d of %d cycles", total, c.Pipeline.Cycle)
	}
}

// tripCycles times a loop that counts $1 down and ends in a brnz to its start.
func tripCycles(t *testing.T, timing isa.Timing, body ...isa.Inst) int64 {
	run := func(trips uint32) int64 {
		c := load(t, append(body, isa.Inst{Op: isa.Brnz, RT: 1, Imm: -4 * int32(len(body))})...)
		c.Pipeline.Timing = timing
		c.Reg[1] = Scalar(trips)
		c.Run(math.MaxInt64)
		return c.Pipeline.Cycle
	}
	return run(4) - run(3)
}

func TestLoopCycles(t *testing.T) {
	count := []isa.Inst{{Op: isa.Ai, RT: 1, RA: 1, Imm: -1}}
	lnops := func(n int) []isa.Inst { return slices.Repeat([]isa.Inst{{Op: isa.Lnop}}, n) }
	hint := func(gap int32) []isa.Inst { return []isa.Inst{{Op: isa.Hbrr, Hinted: 4 * (gap + 1)}} }
	chains := func(op isa.Op, n, pairs int) (body []isa.Inst) {
		for i := range pairs {
			r := uint8(10 + i%n)
			body = append(body, rrr(op, r, r, 2, r), isa.Inst{Op: isa.Lnop})
		}
		return append(body, count...)
	}
	pipelined := isa.CellBE
	pipelined.DPLatency, pipelined.DPStall = 9, 0
	for _, c := range []struct {
		name   string
		timing isa.Timing
		body   []isa.Inst
		want   int64
	}{
		{"unhinted, measured on a PS3", isa.CellBE, slices.Concat(lnops(1), count, lnops(9)), 30},
		{"late hint, measured on a PS3", isa.CellBE, slices.Concat(hint(10), count, lnops(9)), 17},
		{"timely hint", isa.CellBE, slices.Concat(hint(20), count, lnops(19)), 22},
		{"hint too close", isa.CellBE, slices.Concat(hint(4), count, lnops(3)), 24},
		{"fma", isa.CellBE, chains(isa.Fma, 6, 384), 405},
		{"mpya", isa.CellBE, chains(isa.Mpya, 7, 224), 245},
		{"dfma", isa.CellBE, chains(isa.Dfma, 13, 208), 1685},
		{"dfma on the 8i", pipelined, chains(isa.Dfma, 13, 208), 229},
	} {
		if got := tripCycles(t, c.timing, c.body...); got != c.want {
			t.Errorf("%s: %d cycles per trip, want %d", c.name, got, c.want)
		}
	}
}

func TestOverwrittenCodeIsDecodedAfresh(t *testing.T) {
	il, _ := isa.Inst{Op: isa.Il, RT: 5, Imm: 7}.Encode()
	nop := isa.Inst{Op: isa.Nop}
	c := load(t, isa.Inst{Op: isa.Stqa, RT: 1, Imm: 16}, nop, nop, nop, isa.Inst{Op: isa.Il, RT: 5, Imm: 1})
	c.Reg[1] = Scalar(il)
	c.Run(math.MaxInt64)
	if c.Reg[5] != Splat(7) {
		t.Errorf("the old instruction ran: $5 = %v", c.Reg[5])
	}
}

// With a latency of 1, a channel's result is ready at once, and so is not part of a saved State.
func TestResetForgetsAWaitOnAChannel(t *testing.T) {
	c := load(t, isa.Inst{Op: isa.Rdch, RT: 3, Imm: isa.RdInMbox}, isa.Inst{Op: isa.Ai, RT: 4, RA: 3})
	c.Pipeline.Timing.ChannelLatency = 1
	exit := c.Run(math.MaxInt64)
	c.WaitOnChannel(exit.Inst, 100, trace.ChannelWait)

	c.Pipeline.Reset()
	c.Plain = true
	c.Run(math.MaxInt64)
	if stall := c.Pipeline.Cycles[trace.Dependency]; stall != 0 {
		t.Errorf("after a Reset, an instruction waited %d cycles for an earlier result", stall)
	}
}

func TestInterruptHandlerDoesNotPairWithInterruptedCode(t *testing.T) {
	// The handler starts on the odd pipe. The heqi, which does not halt, ends a block on the even pipe.
	c := load(t, isa.Inst{Op: isa.Lnop}, isa.Inst{Op: isa.Stop}, isa.Inst{Op: isa.Heqi, Imm: 1})
	c.PC = isa.PairSize
	var got []int64
	c.Observe = func(i *Issue) { got = append(got, i.Cycle) }
	c.Run(0)

	c.InterruptsEnabled = true
	c.EventPending = true
	c.Run(math.MaxInt64)
	if want := int64(1 + isa.CellBE.BranchMiss); got[1] != want {
		t.Errorf("the handler started in cycle %d, want %d", got[1], want)
	}
}
