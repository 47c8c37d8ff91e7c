package creditmetricscell

import "github.com/cellbench/cellbench/kernels/kit"

// A design holds the choices that distinguish the kernel's variants.
type design struct {
	twister kit.Style // how the Mersenne Twister's routine is written
	revalue string    // the name of the SPU routine that adds one borrower's losses to the portfolio's
	lanes   int       // the doubles in each element of that routine's slices of losses and returns
	// triangular says that the matrix product skips most of the zeros below the Cholesky factor's diagonal.
	triangular bool
}

var designs = map[string]design{
	"reference": {twister: kit.Scalar, revalue: "Revalue", lanes: 1},
	"simd":      {twister: kit.Vector, revalue: "RevalueSIMD", lanes: 2},
	"unrolled":  {twister: kit.Pipelined, revalue: "RevalueUnrolled", lanes: 2},
	"tuned":     {twister: kit.Pipelined, revalue: "RevalueUnrolled", lanes: 2, triangular: true},
}
