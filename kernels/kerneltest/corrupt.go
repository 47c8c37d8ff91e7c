package kerneltest

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels"
)

// Corrupted runs an experiment on a Cell, corrupts its output, and checks that Verify rejects it.
//
// The output is every range of main memory that the kernel reads with [cellmodel.Get], and each range is corrupted
// just before it is read. The first half of a range, rounded down to whole 128-byte lines, is left intact, so that
// a Verify that checks only the start of the output fails the test. All the ranges are corrupted in one run, because
// a single range need not affect the answer: a lossless encoder, for one, reads statistics that it does not use. So a
// Verify that checks only one of several ranges passes the test.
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

	// The chip calls a guard only during a run, so the offload's Get and the problem's Verify are called inside the
	// run.
	c := corrupter{chip: chip}
	chip.AddGuard(c.guard)
	var verdict error
	err = chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
		offload.Run(ppe)
		offload.Get(chip)
		verdict = problem.Verify()
	})
	// An error from the run also counts as a rejection, since the PPE's code may fail on the corrupt data.
	rejected := verdict != nil || err != nil
	switch {
	case c.ranges == 0:
		t.Errorf("%v reads no output from main memory (%v)", e, err)
	case !rejected:
		t.Errorf("%v verifies, though all %d ranges of its output are corrupt", e, c.ranges)
	}
}

// A corrupter changes main memory just before [cellmodel.Get] reads it.
type corrupter struct {
	chip   *cellmodel.Chip
	ranges int  // how many ranges have been corrupted
	busy   bool // set while guard accesses memory itself, since those accesses call guard again
}

// guard is a [cellmodel.Guard] that allows every access. Before a read, it corrupts all of the range but the whole
// lines of its first half.
func (c *corrupter) guard(at cellmodel.EA, bytes int, writes bool) error {
	// change is added to every byte. It makes a large difference to a number of any type, and unlike an XOR it is
	// not undone if the range is read, and so corrupted, twice.
	const change = 0x47
	if writes || c.busy || bytes == 0 {
		return nil
	}
	c.busy = true
	keptBytes := round.AlignDown(bytes/2, cellmodel.Line)
	rest := make([]uint8, bytes-keptBytes)
	cellmodel.Get(c.chip, at.Add(keptBytes), rest)
	for i := range rest {
		rest[i] += change
	}
	cellmodel.Put(c.chip, at.Add(keptBytes), rest)
	c.ranges++
	c.busy = false
	return nil
}
