package cli

import (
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
	in, out  cellmodel.EA
}

func (p *copyProblem) Work() kernels.Work { return kernels.Work{Amount: 128, Unit: kernels.Sample} }

func (p *copyProblem) Load() error { return nil }

func (p *copyProblem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	p.in, p.out = chip.Alloc(128), chip.Alloc(128)
	return p, nil
}

func (p *copyProblem) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, p.in, p.from) }

func (p *copyProblem) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(1, func(spe *cellmodel.SPE) {
		block := spe.Alloc(128)
		spe.Get(block, p.in, 128, 0)
		spe.Wait(0)
		spe.Put(block, p.out, 128, 0)
		spe.Wait(0)
	})}
}

func (p *copyProblem) Get(chip *cellmodel.Chip) { cellmodel.Get(chip, p.out, p.to) }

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
	outOfRange := kernels.Key{Name: "n", Min: 1, Max: 8, Default: "9"}
	for want, spoil := range map[string]func(*kernels.Kernel){
		`"Copy" cannot be part of a name`: func(k *kernels.Kernel) { k.Name = "Copy" },
		`"a/b" cannot be part of a name`:  func(k *kernels.Kernel) { k.Variants = []string{"a/b"} },
		"no Prepare":                      func(k *kernels.Kernel) { k.Prepare = nil },
		"not among its Variants":          func(k *kernels.Kernel) { k.DefaultVariant = "best" },
		"no machine=ps4":                  func(k *kernels.Kernel) { k.Machine = "ps4" },
		"from 1 to 8":                     func(k *kernels.Kernel) { k.Keys = []kernels.Key{outOfRange} },
		"duplicate flag --out":            func(k *kernels.Kernel) { k.Extras = []kernels.Extra{{Name: "out"}} },
		"two kernels are called gemm":     func(k *kernels.Kernel) { k.Name = "gemm" },
	} {
		k := *copyKernel
		k.Name = "copy"
		spoil(&k)
		var out strings.Builder
		entries := []bench.Entry{{Kernel: copyKernel}, {Kernel: &k}}
		status := Run(t.Context(), []string{"list"}, &out, &out, entries...)
		if status != 1 || !strings.Contains(out.String(), want) {
			t.Errorf("got status %d and %q, want %q", status, &out, want)
		}
	}
}

// A ppeProblem spends all its time on the PPE. It copies nothing, so it suits only fast mode.
type ppeProblem struct{ copyProblem }

func (p *ppeProblem) Plan(*cellmodel.Chip) (kernels.Offload, error) { return p, nil }

func (p *ppeProblem) Run(ppe *cellmodel.PPE) kernels.Outcome {
	const cycles = 100
	return kernels.Outcome{Region: ppe.Offloaded(0).Lasting(cycles)}
}

func TestARunWithoutSPEsHasNoTableOfCycles(t *testing.T) {
	k := *copyKernel
	k.Prepare = func(r *kernels.Request) (kernels.Problem, error) {
		return &ppeProblem{copyProblem{Request: r}}, nil
	}
	var out strings.Builder
	status := Run(t.Context(), []string{"run", k.Name, "--fast"}, &out, &out, bench.Entry{Kernel: &k})
	if status != 0 || strings.Contains(out.String(), "Cycles per SPE") {
		t.Errorf("got status %d and %q", status, &out)
	}
}
