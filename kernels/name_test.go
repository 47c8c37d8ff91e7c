package kernels_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/cellbench/cellbench/kernels"
)

func ExampleName() {
	name := kernels.SplitName("GEMM/ spes = 4 //case=atb/")
	fmt.Println(name.With(kernels.Part{Key: "spes", Value: "1"}))
	fmt.Println(name, name.Parts.Value("case"))
	// Output:
	// gemm/case=atb/spes=1
	// gemm/spes=4/case=atb atb
}

func FuzzNameReadsBack(f *testing.F) {
	for _, text := range []string{"", "gemm", "/a", "k/=", "k/=1/a=/b=c=d", " K / A = B "} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name := kernels.SplitName(text)
		again := kernels.SplitName(name.String())
		if !reflect.DeepEqual(again, name) {
			t.Errorf("%#v reads back as %#v", name, again)
		}
	})
}
