package kernels_test

import (
	"context"
	"errors"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// A stuck problem is interrupted in one of its steps, which then never ends.
type stuck struct {
	t         *testing.T
	step      string
	interrupt func()
}

func (s stuck) pass(step string) {
	if step == s.step {
		s.interrupt()
		<-s.t.Context().Done()
	}
}

func (s stuck) Work() kernels.Work { return kernels.Work{Amount: 1} }
func (s stuck) Load() error        { s.pass("load"); return nil }
func (s stuck) Plan(*cellmodel.Chip) (kernels.Offload, error) {
	return nil, errors.ErrUnsupported
}
func (s stuck) Native() (kernels.Native, error) {
	return kernels.Native{Run: func() { s.pass("run") }}, nil
}
func (s stuck) Verify() error { s.pass("verify"); return nil }
func (s stuck) Save(string) error {
	s.t.Errorf("saved after an interruption in %s", s.step)
	return nil
}

func TestInterruptionIsPromptAndSavesNothing(t *testing.T) {
	for _, step := range []string{"prepare", "load", "run", "verify"} {
		ctx, cancel := context.WithCancel(t.Context())
		problem := stuck{t, step, cancel}
		k := &kernels.Kernel{Name: "stuck", HostVariants: []string{"tuned"}, Output: "nothing", Prepare: func(*kernels.Request) (kernels.Problem, error) {
			problem.pass("prepare")
			return problem, nil
		}}
		e, err := k.Parse("stuck/machine=host")
		if err == nil {
			_, err = kernels.Run(ctx, e, kernels.Options{Out: t.TempDir() + "/out"})
		}
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", step, err)
		}
	}
}
