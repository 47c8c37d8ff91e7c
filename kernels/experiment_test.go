package kernels_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/peak"
)

var sample = &kernels.Kernel{
	Name: "sample", Cases: []string{"small", "large"}, Machine: "qs20", SPEs: 8,
	Variants: []string{"reference", "unrolled", "tuned"}, HostVariants: []string{"reference", "tuned"},
	Keys: []kernels.Key{
		{Name: "levels", Min: 0, Max: 9, Default: "4"},
		{Name: "n", Min: 1, Max: 1000, Default: "10", ByCase: map[string]string{"large": "500"}, Implied: true},
	},
}

func TestAnExperimentHasOneName(t *testing.T) {
	for name, want := range map[string]string{
		"sample":                        "case=small/variant=unrolled/spes=8/machine=qs20/levels=4",
		" Sample/N=500 /CASE=Large/":    "case=large/variant=unrolled/spes=8/machine=qs20/levels=4",
		"sample/n=0500/machine=ps3":     "case=small/variant=unrolled/spes=6/machine=ps3/levels=4/n=500",
		"sample/machine=host/threads=3": "case=small/variant=tuned/threads=3/machine=host/levels=4",
		"sample/spes_per_chip=2/spu.dp_stall=6": "case=small/variant=unrolled/spes=4/machine=qs20/levels=4/" +
			"spes_per_chip=2",
		"sample/memory.peak_gbs=51.20/memory=first": "case=small/variant=unrolled/spes=8/machine=qs20/levels=4/" +
			"memory=first/memory.peak_gbs=51.2",
	} {
		e, err := sample.Parse(name)
		if err != nil || e.String() != "sample/"+want {
			t.Errorf("%q is %v, %v; want sample/%s", name, e, err, want)
		}
	}
}

func TestMachineFile(t *testing.T) {
	const file = "preset = 'qs22'\nclock_ghz = 4\nchips = 1"
	e, err := sample.ParseName(kernels.SplitName("sample/clock_ghz=5"), file)
	if err != nil || !strings.HasSuffix(e.String(), "machine=qs22/levels=4/clock_ghz=5/chips=1") {
		t.Errorf("got %v, %v", e, err)
	}
	for _, name := range []string{"sample/machine=ps3", "sample/machine=host"} {
		if e, err := sample.ParseName(kernels.SplitName(name), file); err == nil {
			t.Errorf("%s on a QS22's file is %v", name, e)
		}
	}
}

func TestRefusals(t *testing.T) {
	for keys, want := range map[string]string{
		"varient=tuned":       `did you mean "variant"`,
		"dp_stall=0":          `did you mean "spu.dp_stall"`,
		"variant=unroled":     `did you mean "unrolled"`,
		"spes=0":              "from 1 to 16",
		"spes=7/machine=ps3":  "from 1 to 6",
		"spes=1/spes=2":       "both 1 and 2",
		"tuned":               "not a key and a value",
		"machine=ps4":         `did you mean "ps3"`,
		"machine=host/spes=1": "threads",
		"memory.peak_gbs=-1":  "from 0.1",
	} {
		kerneltest.Refuses(t, sample, keys, kernels.Options{}, want)
	}
	kerneltest.Refuses(t, peak.Kernel, "machine=host", kernels.Options{}, "does not run on the host")
	kerneltest.Refuses(t, peak.Kernel, "", kernels.Options{In: []string{"a"}}, "reads no files")
	kerneltest.Refuses(t, peak.Kernel, "", kernels.Options{Out: "a"}, "writes no file")
	kerneltest.Refuses(t, peak.Kernel, "", kernels.Options{Extras: map[string]string{"matrix": "1"}}, "--matrix")
}

func FuzzParse(f *testing.F) {
	f.Add("sample/case=large/n=7/clock_ghz=1e1/machine=qs22")
	f.Fuzz(func(t *testing.T, name string) {
		e, err := sample.Parse(name)
		if err != nil {
			return
		}
		again, err := sample.Parse(e.String())
		if err != nil || again.String() != e.String() || again.Machine != e.Machine {
			t.Errorf("%v reads back as %v, %v", e, again, err)
		}
	})
}

func Example() {
	e, err := peak.Kernel.Parse("peak/spes=1/clock_ghz=4")
	if err != nil {
		panic(err)
	}
	r, err := kernels.Run(context.Background(), e, kernels.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%v: %.0f GFLOP/s\n", r.Experiment, r.Rate()/1e9)
	// Output: peak/case=sp/spes=1/machine=qs20/clock_ghz=4: 32 GFLOP/s
}
