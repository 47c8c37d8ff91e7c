package rngcell

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConforms(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	kerneltest.Conform(t, Kernel, "n=1", "n=1251/spes=1/seed=4294967295", "case=lcg/n=7", "n=2000000/variant=unrolled")
	for _, c := range Kernel.Cases {
		drawn := fmt.Sprintf("case=%s/n=%d/spes=%d/seed=%d",
			c, 2*source.IntN(100_000), 1+source.IntN(16), source.Uint32())
		kerneltest.Conform(t, Kernel, "n=2/case="+c, drawn)
	}
}

func TestVerifyCatchesOneWrongBit(t *testing.T) {
	const n = 50000
	for _, c := range Kernel.Cases {
		keys := fmt.Sprintf("machine=host/threads=2/n=%d/case=%s", n, c)
		p := kerneltest.Solve(t, Kernel, keys, kernels.Options{}).(*problem)
		for _, at := range []int{0, n / 3, n - 1} {
			p.output(at, 1)[0] ^= 1
			if p.Verify() == nil {
				t.Errorf("%s passes with number %d wrong", c, at)
			}
			p.output(at, 1)[0] ^= 1
		}
	}
}

func output(t *testing.T, keys string) arrays.Array[uint32] {
	path := filepath.Join(t.TempDir(), "numbers.npy")
	kerneltest.Run(t, Kernel, keys, kernels.Options{Out: path})
	a, err := arrays.Read[uint32](path)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestOutputs(t *testing.T) {
	w := output(t, "n=20480/spes=2").Data
	if w[0] != 3499211612 || w[9999] != 4123659995 || w[10240] == w[0] {
		t.Errorf("the first SPE gives %d and %d, and the second %d", w[0], w[9999], w[10240])
	}
	for _, keys := range [][2]string{
		{"spes=3", "machine=host/threads=3"},
		{"case=lcg/spes=1", "case=lcg/spes=7"},
		{"case=hammersley/spes=1", "case=hammersley/spes=7"},
	} {
		if !slices.Equal(output(t, "n=5000/"+keys[0]).Data, output(t, "n=5000/"+keys[1]).Data) {
			t.Errorf("%s and %s differ", keys[0], keys[1])
		}
	}
	a := output(t, "case=hammersley/n=8")
	want := []uint32{0, 0, 1 << 30, 2 << 30, 2 << 30, 1 << 30, 3 << 30, 3 << 30}
	if !slices.Equal(a.Shape, []int{4, 2}) || !slices.Equal(a.Data, want) {
		t.Errorf("four points are %v", a)
	}
}

func TestRefuses(t *testing.T) {
	kerneltest.Refuses(t, Kernel, "case=hammersley/n=7", kernels.Options{}, "use an even n")
	kerneltest.Refuses(t, Kernel, "n=7", kernels.Options{Out: "numbers.txt"}, ".npy")
}
