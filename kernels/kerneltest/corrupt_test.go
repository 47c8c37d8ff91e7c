package kerneltest

import (
	"errors"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A filler has an SPE put two lines of ones, and verifies only the first few.
type filler struct {
	verified int
	at       cellmodel.EA
	out      [2 * cellmodel.Line]uint8
}

func (f *filler) Work() kernels.Work { return kernels.Work{Amount: 1} }
func (f *filler) Load() error        { return nil }

func (f *filler) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	f.at = chip.Alloc(len(f.out))
	return f, nil
}

func (f *filler) Put(*cellmodel.Chip) {}

func (f *filler) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(1, func(spe *cellmodel.SPE) {
		ones := kit.NewBuffer(spe, len(f.out), 0)
		cellmodel.Store(spe, ones.LS, slices.Repeat([]uint8{1}, len(f.out)))
		ones.Put(f.at, len(f.out))
	})}
}

func (f *filler) Get(chip *cellmodel.Chip) { cellmodel.Get(chip, f.at, f.out[:]) }

func (f *filler) Verify() error {
	if slices.ContainsFunc(f.out[:f.verified], func(v uint8) bool { return v != 1 }) {
		return errors.New("not all ones")
	}
	return nil
}

// A witness is a test that only notes its failure.
type witness struct {
	testing.TB
	failed bool
}

func (w *witness) Errorf(string, ...any) { w.failed = true }

func TestALaxVerifyFails(t *testing.T) {
	for verified, lax := range map[int]bool{0: true, 1: true, 2 * cellmodel.Line: false} {
		prepare := func(*kernels.Request) (kernels.Problem, error) { return &filler{verified: verified}, nil }
		exact := Run(t, &kernels.Kernel{Name: "filler", Prepare: prepare}, "", kernels.Options{})
		w := &witness{TB: t}
		Corrupted(w, exact.Experiment)
		if w.failed != lax {
			t.Errorf("with %d bytes verified, the check fails: %t", verified, w.failed)
		}
	}
}
