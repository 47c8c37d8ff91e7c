package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// copyKernel is a user's kernel, which copies a block. It has the name of one in
// the catalogue, and must inherit nothing from that.
var copyKernel = &kernels.Kernel{
	Name:         "gemm",
	Variants:     []string{"plain"},
	HostVariants: []string{"plain"},
	Extras: []kernels.Extra{
		{Name: "text", Placeholder: "TEXT", Help: `copy "this", for ${free}`},
		{Name: "save", Placeholder: "FILE", Help: "write the copy", Writes: true},
	},
	Prepare: func(r *kernels.Request) (kernels.Problem, error) {
		if r.SPEs() == 5 {
			return nil, errors.New("five will not do")
		}
		p := &copyProblem{Request: r, from: make([]byte, 128), to: make([]byte, 128)}
		copy(p.from, r.Extras["text"])
		return p, nil
	},
}

type copyProblem struct {
	*kernels.Request
	from, to []byte
}

func (p *copyProblem) Work() kernels.Work { return kernels.Work{Amount: 128, Unit: kernels.Sample} }

func (p *copyProblem) Simulate(ctx context.Context, chip *cellmodel.Chip) (outcome kernels.Outcome, err error) {
	from, to := chip.Alloc(128), chip.Alloc(128)
	if p.Data {
		cellmodel.Put(chip, from, p.from)
	}
	err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
		outcome.Region = ppe.Offload(1, func(spe *cellmodel.SPE) {
			block := spe.Alloc(128)
			spe.Get(block, from, 128, 0)
			spe.Wait(0)
			spe.Put(block, to, 128, 0)
			spe.Wait(0)
		})
	})
	if p.Data {
		cellmodel.Get(chip, to, p.to)
	}
	return outcome, err
}

func (p *copyProblem) Native() (kernels.Native, error) {
	return kernels.Native{Run: func() { copy(p.to, p.from) }}, nil
}

func (p *copyProblem) Verify() error {
	if !slices.Equal(p.from, p.to) {
		return errors.New("the copy differs")
	}
	return nil
}

func (p *copyProblem) SaveExtras() error {
	if p.Extras["save"] == "" {
		return nil
	}
	return os.WriteFile(p.Extras["save"], p.to, 0o666)
}

func TestAMistakenKernelIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*kernels.Kernel){
		`"Copy" cannot be part of a name`: func(k *kernels.Kernel) { k.Name = "Copy" },
		`"a/b" cannot be part of a name`:  func(k *kernels.Kernel) { k.Variants = []string{"a/b"} },
		"no Prepare":                      func(k *kernels.Kernel) { k.Prepare = nil },
		"not among its Variants":          func(k *kernels.Kernel) { k.DefaultVariant = "best" },
		"no machine=ps4":                  func(k *kernels.Kernel) { k.Machine = "ps4" },
		"from 1 to 8":                     func(k *kernels.Kernel) { k.Keys = []kernels.Key{{Name: "n", Min: 1, Max: 8, Default: "9"}} },
		"duplicate flag --out":            func(k *kernels.Kernel) { k.Extras = []kernels.Extra{{Name: "out"}} },
		"two kernels are called gemm":     func(k *kernels.Kernel) { k.Name = "gemm" },
	} {
		k := *copyKernel
		k.Name = "copy"
		spoil(&k)
		var out strings.Builder
		status := Run(t.Context(), []string{"list"}, &out, &out, bench.Entry{Kernel: copyKernel}, bench.Entry{Kernel: &k})
		if status != 1 || !strings.Contains(out.String(), want) {
			t.Errorf("got status %d and %q, want %q", status, &out, want)
		}
	}
}
