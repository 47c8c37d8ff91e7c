package bench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

func TestCatalogueIsWhole(t *testing.T) {
	if err := Catalogue.Check(); err != nil {
		t.Error(err)
	}
	for _, entry := range Catalogue {
		for _, path := range []string{"kernels_test.go", "../kernels/" + entry.Kernel.Name + "/modelled_test.go"} {
			source, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(source), "func Benchmark"+entry.Name+"(") {
				t.Errorf("%s has no benchmark in %s", entry.Name, path)
			}
		}
		standard, err := entry.Standard()
		if err != nil {
			t.Fatal(err)
		}
		for _, variant := range entry.Kernel.Variants {
			if !slices.ContainsFunc(standard, func(e kernels.Experiment) bool { return e.Variant() == variant }) {
				t.Errorf("%s does not benchmark %s at the paper's size", entry.Name, variant)
			}
		}
	}
}

func TestCheckRefusesBadDefaults(t *testing.T) {
	for name, key := range map[string]kernels.Key{
		"plain":   {Name: "n", Min: 1, Max: 8, Default: "9"},
		"implied": {Name: "n", Min: 1, Max: 8, Default: "9", Implied: true},
		"by case": {Name: "n", Min: 1, Max: 8, Default: "8", ByCase: map[string]string{"second": "9"}},
	} {
		k := &kernels.Kernel{
			Name:    "toy",
			Cases:   []string{"first", "second"},
			Keys:    []kernels.Key{key},
			Prepare: func(*kernels.Request) (kernels.Problem, error) { return nil, nil },
		}
		err := Suite{{Kernel: k}}.Check()
		if err == nil || !strings.Contains(err.Error(), "n is 9") {
			t.Errorf("%s: Check returns %v; want it to refuse n=9", name, err)
		}
	}
}

func TestExpand(t *testing.T) {
	for pattern, want := range map[string]string{
		"gemm/spes=1..5..2,1,6":     "1 3 5 6",
		"gemm/case=ab,atx/spes=2,1": "2 1 2 1",
		"gemm/variant=all/spes=3":   "3 3 3 3 3",
		"gemm/spes=3..1":            "rising range",
		"gemm/spes=all":             "give the values",
		"gemm/m=1..1000/n=1..1000":  "more than 100000",
		"gem":                       `did you mean "gemm"`,
	} {
		experiments, err := Expand(pattern, "")
		var spes []string
		for _, e := range experiments {
			spes = append(spes, e.Value("spes"))
		}
		if strings.Join(spes, " ") != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %v, %v; want %s", pattern, spes, err, want)
		}
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("gemm/variant=all/spes=1..3,6/clock_ghz=1,2.5")
	f.Fuzz(func(t *testing.T, pattern string) {
		experiments, err := Expand(pattern, "")
		if err == nil && (len(experiments) == 0 || len(experiments) > MaxPoints) {
			t.Errorf("%d experiments", len(experiments))
		}
	})
}

func Example() {
	experiments, _ := Expand("gemm/case=atb/variant=unrolled,tuned/spes=1", "")
	results, _ := NewRunner(context.Background(), cellmodel.Fast).Results(experiments)
	for _, r := range results {
		fmt.Printf("%s %.2f s\n", Catalogue.BenchmarkName(r.Experiment.FullName()), r.Seconds)
	}
	// Output:
	// BenchmarkGEMM/case=atb/variant=unrolled/spes=1/machine=ps3 0.75 s
	// BenchmarkGEMM/case=atb/variant=tuned/spes=1/machine=ps3 0.22 s
}

func TestTheDefaultVariantIsThePapersBest(t *testing.T) {
	for kernel, want := range map[string]string{"gemm": "unrolled", "dwt": "overlapped", "dwt/machine=host": "tuned"} {
		e, err := Parse(kernel)
		if err != nil || e.Variant() != want {
			t.Errorf("%s has the variant %q, %v; want %s", kernel, e.Variant(), err, want)
		}
	}
}
