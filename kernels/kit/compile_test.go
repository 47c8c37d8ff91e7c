package kit

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cellbench/cellbench/cellmodel/compiler"
)

// clearSource has a function of two arguments: its slice's address and length.
var clearSource = fstest.MapFS{"clear.go": {Data: []byte(`package p

func Clear(x []int32) {
	for i := range x {
		x[i] = 0
	}
}
`)}}

func TestCompileObliviousMarksTheShapes(t *testing.T) {
	r := CompileOblivious(clearSource, compiler.Options{}, Shapes{"Clear": {1}})["Clear"]
	if r.Err() != nil || r.DataDependent || !slices.Equal(r.Shapes, []bool{false, true}) {
		t.Errorf("got the shapes %v, dependence on data %t and the error %v", r.Shapes, r.DataDependent, r.Err())
	}
}

func TestCompileObliviousRefusesAMissingArgument(t *testing.T) {
	for _, position := range []int{-1, 2} {
		err := CompileOblivious(clearSource, compiler.Options{}, Shapes{"Clear": {position}})["Clear"].Err()
		if err == nil || !strings.Contains(err.Error(), "has 2 arguments") {
			t.Errorf("position %d gives %v", position, err)
		}
	}
}
