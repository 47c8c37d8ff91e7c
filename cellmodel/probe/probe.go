// Package probe repeats on the model the microbenchmarks that the cellmark
// project ran on a PS3: branch costs and DMA bandwidths.
package probe

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A Probe is one microbenchmark.
type Probe struct {
	Name, Summary, Unit string
	Run                 func(context.Context, machine.Machine) (float64, error)
}

// All lists the probes.
var All = []Probe{
	{"branch-unhinted", "a loop of 12 instructions with no hint", "cycles", branchLoop(isa.Inst{Op: isa.Lnop})},
	{"branch-hinted", "the same loop with a hint first", "cycles", branchLoop(isa.Inst{Op: isa.Hbrr, Hinted: 4 * (loopLength - 1)})},
	{"memory-get", "six SPEs read main memory", "GB/s", stream(6, (*cellmodel.SPE).Get)},
	{"memory-put", "six SPEs write main memory", "GB/s", stream(6, (*cellmodel.SPE).Put)},
	{"local-store-get", "one SPE reads another's local store", "GB/s", stream(1, func(s *cellmodel.SPE, ls int, _ cellmodel.EA, size int, tag cellmodel.Tag) {
		s.Get(ls, cellmodel.LocalEA(1, 0), size, tag)
	})},
}

const loopLength = 12 // instructions

// branchLoop times a loop in which nothing pairs. It is laid out here, since
// the builder would improve it.
func branchLoop(first isa.Inst) func(context.Context, machine.Machine) (float64, error) {
	program := slices.Concat(
		[]isa.Inst{first, {Op: isa.Ai, RT: 3, RA: 3, Imm: -1}},
		slices.Repeat([]isa.Inst{{Op: isa.Lnop}}, loopLength-3),
		[]isa.Inst{{Op: isa.Brnz, RT: 3, Imm: -4 * (loopLength - 1)}, {Op: isa.Bi}, {Op: isa.Lnop}, {Op: isa.Lnop}, {Op: isa.Lnop}},
	)
	return func(ctx context.Context, m machine.Machine) (cycles float64, err error) {
		loop := &asm.Routine{Name: "loop", Shapes: []bool{true}}
		for _, in := range program {
			word, err := in.Encode()
			if err != nil {
				return 0, err
			}
			loop.Code = binary.BigEndian.AppendUint32(loop.Code, word)
		}
		const trips = 100
		err = cellmodel.New(m, cellmodel.Options{}).Run(ctx, func(ppe *cellmodel.PPE) {
			time := func(n int) int64 { return ppe.Offload(1, func(s *cellmodel.SPE) { s.Call(loop, n) }).Cycles() }
			cycles = float64(time(2*trips)-time(trips)) / trips
		})
		return cycles, err
	}
}

// stream keeps eight of the largest commands in flight on each SPE.
func stream(spes int, move func(*cellmodel.SPE, int, cellmodel.EA, int, cellmodel.Tag)) func(context.Context, machine.Machine) (float64, error) {
	const commands, inFlight, size = 100, 8, cellmodel.MaxDMA
	return func(ctx context.Context, m machine.Machine) (rate float64, err error) {
		chip := cellmodel.New(m, cellmodel.Options{Mode: cellmodel.Fast})
		data := chip.Alloc(spes * commands * size)
		err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
			region := ppe.Offload(spes, func(s *cellmodel.SPE) {
				buffers := s.Alloc(inFlight * size)
				for i := range commands {
					tag := cellmodel.Tag(i % inFlight)
					s.Wait(tag)
					move(s, buffers+i%inFlight*size, data.Add((s.ID*commands+i)*size), size, tag)
				}
			})
			rate = float64(spes*commands*size) / m.Seconds(region.Cycles()) / 1e9
		})
		return rate, err
	}
}
