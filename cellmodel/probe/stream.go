package probe

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/bytesize"
)

const (
	maxSize = cellmodel.MaxDMA // the most bytes in one command

	// poolBytes is how much of the local store an SPE divides into buffers, which its commands use in rotation. It
	// fits in the local store of every machine.
	poolBytes = 2 * maxSize
	maxDepth  = mfc.Tags // each command in flight needs its own tag to wait on
)

// A Stream is a run of equal DMA commands on each of several SPEs.
type Stream struct {
	SPEs int
	Size int // bytes per command
	// Depth is the number of commands that each SPE keeps in flight, up to 32. With 0, or with more than the
	// machine's DMA queue holds, the queue stays full.
	Depth int
	Put   bool // the commands are puts, which copy out of the local store, and not gets
	// Partners gives, for each SPE, the number of the SPE whose local store it reads or writes. If Partners is nil,
	// each SPE uses a separate part of its own chip's main memory.
	Partners []int
}

// Bandwidth returns the rate of all the SPEs together, in GB/s.
func (s Stream) Bandwidth(ctx context.Context, m machine.Machine) (float64, error) {
	ns, err := s.interval(ctx, m)
	if err != nil {
		return 0, err
	}
	return float64(s.SPEs*s.Size) / ns, nil
}

// Latency returns the mean time from asking for a command to its end, in ns. By
// Little's law, that is the time per command times the number in flight.
func (s Stream) Latency(ctx context.Context, m machine.Machine) (float64, error) {
	ns, err := s.interval(ctx, m)
	if err != nil {
		return 0, err
	}
	inFlight := m.MFC.QueueDepth
	if s.Depth > 0 {
		inFlight = min(s.Depth, m.MFC.QueueDepth)
	}
	return ns * float64(inFlight), nil
}

// interval returns the time per command on the slowest SPE, in ns.
func (s Stream) interval(ctx context.Context, m machine.Machine) (ns float64, err error) {
	if err := s.check(&m); err != nil {
		return 0, err
	}
	stride := cellmodel.RoundUp(s.Size, cellmodel.Line) // so that each command starts on a cache line
	// The stream must be long enough that its start and end hardly affect the mean. Both bounds are choices, which
	// trade that error for the time that a probe takes.
	const (
		leastCommands = 32
		leastBytes    = 256 * bytesize.KiB
	)
	commands := max(leastCommands, leastBytes/stride)
	chip := cellmodel.New(m, cellmodel.Options{Mode: cellmodel.Fast, AllDMA: true})
	parts := make([]cellmodel.EA, s.SPEs) // of main memory, one for each SPE
	for spe := range parts {
		parts[spe] = chip.Alloc(commands * stride)
		chip.Place(parts[spe], commands*stride, spe)
	}
	program := func(spe *cellmodel.SPE) { s.run(spe, parts[spe.ID], commands, stride) }
	err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
		region := ppe.Offload(s.SPEs, program)
		ns = m.Nanoseconds(region.Cycles()) / float64(commands)
	})
	return ns, err
}

// check returns an error if machine m cannot run the stream.
func (s Stream) check(m *machine.Machine) error {
	if err := m.CheckSPEs(s.SPEs); err != nil {
		return err
	}
	switch {
	case s.Size < 1 || s.Size > maxSize:
		return fmt.Errorf("a command moves 1 to %d bytes, not %d", maxSize, s.Size)
	case s.Depth < 0 || s.Depth > maxDepth:
		return fmt.Errorf("a stream's depth is 0 to %d, not %d", maxDepth, s.Depth)
	case s.Partners != nil && len(s.Partners) != s.SPEs:
		return fmt.Errorf("%d SPEs cannot have %d partners", s.SPEs, len(s.Partners))
	}
	for _, partner := range s.Partners {
		if partner < 0 || partner >= m.SPEs() {
			return fmt.Errorf("%s has no SPE %d", m.Name, partner)
		}
	}
	return nil
}

// run issues one SPE's commands, whose data lie stride bytes apart. Nothing reads the data, so buffers are reused
// without a wait. The last commands need no wait either, since an SPE's time runs until its DMA is complete.
func (s Stream) run(spe *cellmodel.SPE, part cellmodel.EA, commands, stride int) {
	pool := spe.Alloc(poolBytes)
	buffers := poolBytes / stride
	for i := range commands {
		var tag cellmodel.Tag
		if s.Depth > 0 {
			tag = cellmodel.Tag(i % s.Depth)
			spe.Wait(tag) // for the command that was issued Depth commands ago
		}
		buffer := pool + (i%buffers)*stride
		target := part.Add(i * stride)
		if s.Partners != nil { // the same place in the partner's local store
			target = cellmodel.LocalEA(s.Partners[spe.ID], buffer)
		}
		if s.Put {
			spe.Put(buffer, target, s.Size, tag)
		} else {
			spe.Get(buffer, target, s.Size, tag)
		}
	}
}
