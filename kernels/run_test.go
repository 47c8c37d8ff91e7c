package kernels_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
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

func (s stuck) Load() error {
	s.pass("load")
	return nil
}

func (s stuck) Plan(*cellmodel.Chip) (kernels.Offload, error) {
	return nil, errors.ErrUnsupported
}

func (s stuck) Native() (kernels.Native, error) {
	return kernels.Native{Run: func() { s.pass("run") }}, nil
}

func (s stuck) Verify() error {
	s.pass("verify")
	return nil
}

func (s stuck) Save(string) error {
	s.t.Errorf("saved after an interruption in %s", s.step)
	return nil
}

func TestInterruptionIsPromptAndSavesNothing(t *testing.T) {
	for _, step := range []string{"prepare", "load", "run", "verify"} {
		ctx, cancel := context.WithCancel(t.Context())
		problem := stuck{t, step, cancel}
		k := &kernels.Kernel{Name: "stuck", HostVariants: []string{"tuned"}, Output: "nothing"}
		k.Prepare = func(*kernels.Request) (kernels.Problem, error) {
			problem.pass("prepare")
			return problem, nil
		}
		e, err := k.Parse("stuck/machine=host")
		if err == nil {
			_, err = kernels.Run(ctx, e, kernels.Options{Out: t.TempDir() + "/out"})
		}
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", step, err)
		}
	}
}

// A recorder is a problem and its offload, which list the calls that they get.
type recorder struct{ calls []string }

func (r *recorder) note(call string) { r.calls = append(r.calls, call) }

func (r *recorder) Work() kernels.Work  { return kernels.Work{Amount: 1} }
func (r *recorder) Put(*cellmodel.Chip) { r.note("Put") }
func (r *recorder) Get(*cellmodel.Chip) { r.note("Get") }

func (r *recorder) Load() error {
	r.note("Load")
	return nil
}

func (r *recorder) Plan(*cellmodel.Chip) (kernels.Offload, error) {
	r.note("Plan")
	return r, nil
}

func (r *recorder) Run(*cellmodel.PPE) kernels.Outcome {
	r.note("Run")
	return kernels.Outcome{}
}

func (r *recorder) Verify() error {
	r.note("Verify")
	return nil
}

func (r *recorder) kernel() *kernels.Kernel {
	prepare := func(*kernels.Request) (kernels.Problem, error) { return r, nil }
	return &kernels.Kernel{Name: "recorder", HostVariants: []string{"tuned"}, Output: "nothing", Prepare: prepare}
}

func TestOnlyExactModeTouchesData(t *testing.T) {
	for mode, want := range map[cellmodel.Mode]string{
		cellmodel.Exact: "Load Plan Put Run Get Verify",
		cellmodel.Fast:  "Plan Run",
	} {
		r := new(recorder)
		kerneltest.Run(t, r.kernel(), "", kernels.Options{Options: cellmodel.Options{Mode: mode}})
		got := strings.Join(r.calls, " ")
		if got != want {
			t.Errorf("%v mode calls %s, want %s", mode, got, want)
		}
	}
}

func TestAProblemThatLacksAMethodIsRefused(t *testing.T) {
	k := new(recorder).kernel()
	kerneltest.Refuses(t, k, "machine=host", kernels.Options{}, "no method Native")
	kerneltest.Refuses(t, k, "", kernels.Options{Out: t.TempDir() + "/out"}, "no method Save")
}

func TestPreparedIsCalledOnceIfPrepareNeedsData(t *testing.T) {
	r := new(recorder)
	k := r.kernel()
	k.Prepare = func(request *kernels.Request) (kernels.Problem, error) {
		if !request.Data {
			return nil, cellmodel.ErrNeedsData
		}
		return r, nil
	}
	calls := 0
	kerneltest.Run(t, k, "", kernels.Options{
		Options:  cellmodel.Options{Mode: cellmodel.Fast},
		Prepared: func(kernels.Experiment) { calls++ },
	})
	if calls != 1 {
		t.Errorf("Prepared is called %d times", calls)
	}
}
