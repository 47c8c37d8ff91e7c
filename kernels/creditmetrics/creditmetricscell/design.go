package creditmetricscell

import "github.com/cellbench/cellbench/kernels/kit"

// A design is all that a variant chooses.
type design struct {
	twister kit.Style // of the Mersenne Twister's routine
	revalue string    // the name of the function that adds a name's losses
	lanes   int       // the doubles in an element of that function's slices
	// triangular says that the product leaves out most of the factor's zeros.
	triangular bool
}

var designs = map[string]design{
	"reference": {twister: kit.Scalar, revalue: "Revalue", lanes: 1},
	"simd":      {twister: kit.Vector, revalue: "RevalueSIMD", lanes: 2},
	"unrolled":  {twister: kit.Pipelined, revalue: "RevalueUnrolled", lanes: 2},
	"tuned":     {twister: kit.Pipelined, revalue: "RevalueUnrolled", lanes: 2, triangular: true},
}
