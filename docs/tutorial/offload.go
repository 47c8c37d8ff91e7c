package main

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A job applies routine to each block of the array x, and stores the results in the array y.
type job struct {
	routine *asm.Routine
	x, y    cellmodel.EA // addresses in main memory
	blocks  int
}

// newJob allocates x and y in the chip's main memory. floats must be a multiple of blockFloats.
func newJob(chip *cellmodel.Chip, routine *asm.Routine, floats int) job {
	return job{
		routine: routine,
		x:       chip.Alloc(floats * floatBytes),
		y:       chip.Alloc(floats * floatBytes),
		blocks:  floats / blockFloats,
	}
}

// singleBuffered processes one SPE's share of the blocks. The SPE is idle during every DMA transfer.
// A tag is a number by which Wait refers to transfers.
func (j job) singleBuffered(s *cellmodel.SPE) {
	const tag = 0
	in, out := s.Alloc(blockBytes), s.Alloc(blockBytes)
	first, count := s.Share(j.blocks)
	for i := first; i < first+count; i++ {
		s.Get(in, j.x.Add(i*blockBytes), blockBytes, tag)
		s.Wait(tag)
		s.Call(j.routine, in, out)
		s.Put(out, j.y.Add(i*blockBytes), blockBytes, tag)
		s.Wait(tag)
	}
}

// doubleBuffered is like singleBuffered, but uses two sets of buffers, so that transfers overlap with computation.
// It need not wait for its last puts: an SPE ends only when all its transfers are complete.
func (j job) doubleBuffered(s *cellmodel.SPE) {
	in := [2]cellmodel.LS{s.Alloc(blockBytes), s.Alloc(blockBytes)}
	out := [2]cellmodel.LS{s.Alloc(blockBytes), s.Alloc(blockBytes)}
	first, count := s.Share(j.blocks)
	get := func(i int) {
		if i < count {
			set := i % 2
			offset := (first + i) * blockBytes
			s.Get(in[set], j.x.Add(offset), blockBytes, cellmodel.Tag(set))
		}
	}
	get(0)
	for i := range count {
		get(i + 1)
		set := i % 2
		tag := cellmodel.Tag(set)
		s.Wait(tag) // for this block's get, and for the previous put from out[set]
		s.Call(j.routine, in[set], out[set])
		offset := (first + i) * blockBytes
		s.Put(out[set], j.y.Add(offset), blockBytes, tag)
	}
}
