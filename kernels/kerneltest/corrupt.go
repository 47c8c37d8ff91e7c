package kerneltest

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// Corrupted runs an experiment on a Cell, corrupts its output, and checks that
// Verify rejects it. The output is whatever the kernel reads from main memory with
// [cellmodel.Get]. Each such range is changed before the read. The whole lines of
// its first half are spared, so that a Verify that checks only the start fails the test.
func Corrupted(t testing.TB, e kernels.Experiment) {
	t.Helper()
	_, problem, err := kernels.Prepare(e, kernels.Options{})
	if err != nil {
		t.Fatal(err)
	}
	chip := cellmodel.New(e.Machine, cellmodel.Options{Placement: e.Placement()})
	offload, err := problem.Plan(chip)
	if err != nil {
		t.Fatal(err)
	}
	offload.Put(chip)

	// A guard sees only the reads that are made during a run, so Get and Verify are part of it.
	c := corrupter{chip: chip}
	chip.AddGuard(c.guard)
	var verdict error
	err = chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
		offload.Run(ppe)
		offload.Get(chip)
		verdict = problem.Verify()
	})
	// A PPE thread that computes with the output may itself fail on it.
	rejected := verdict != nil || err != nil
	switch {
	case c.ranges == 0:
		t.Errorf("%v reads no output from main memory (%v)", e, err)
	case !rejected:
		t.Errorf("%v verifies, though all %d ranges of its output are corrupt", e, c.ranges)
	}
}

// A corrupter changes main memory just before the host reads it.
type corrupter struct {
	chip   *cellmodel.Chip
	ranges int  // corrupted so far
	busy   bool // with its own read, which the guard is asked about too
}

func (c *corrupter) guard(at cellmodel.EA, bytes int, writes bool) error {
	const change = 0x47 // to every byte: large in a number of any type, and not undone by a second read
	if writes || c.busy || bytes == 0 {
		return nil
	}
	c.busy = true
	keptLines := bytes / 2 / cellmodel.Line
	kept := keptLines * cellmodel.Line
	rest := make([]uint8, bytes-kept)
	cellmodel.Get(c.chip, at.Add(kept), rest)
	for i := range rest {
		rest[i] += change
	}
	cellmodel.Put(c.chip, at.Add(kept), rest)
	c.ranges++
	c.busy = false
	return nil
}
