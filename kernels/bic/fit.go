package bic

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels/bic/internal/eigen"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// fitSteps is the number of progress steps in one fit: XᵀX, its eigenvectors, and the basis.
const fitSteps = 3

// A fitter finds the principal components of a set of difference images by the snapshot method. Let the centred
// differences be the columns of X. If v is an eigenvector of the small matrix XᵀX, then Xv is an eigenvector of the
// large matrix XXᵀ.
type fitter struct {
	pixels, differences int // the rows and the columns of X
	kept                int // the number of vectors in the basis

	// The remaining fields are needed only to run the workload, not to plan it.
	kind     string         // "intrapersonal" or "extrapersonal", for error messages
	pairs    [][2][]float32 // the pixels of each difference's two images
	progress *stage
	memory   workspace
	x, gram  gemm.Matrix // X and XᵀX
	vectors  gemm.Matrix // V, the eigenvectors of XᵀX
	subspace Subspace
}

// newFitter returns a fitter whose basis keeps cutoff percent of the principal components.
func newFitter(pixels, differences int, cutoff float64) *fitter {
	return &fitter{
		pixels:      pixels,
		differences: differences,
		kept:        Kept(differences, cutoff),
		subspace:    Subspace{Cutoff: cutoff},
	}
}

// plan returns the workload of the fit. Running that workload leaves the result in f.subspace. The argument thesis is
// [Engine.Thesis].
func (f *fitter) plan(thesis bool) Workload {
	const passes = 3 // over X: to form it, sum it and centre it
	w := Workload{
		Training:   true,
		EigenOrder: f.differences,
		setUp:      f.formDifferences,
		Elements:   passes * int64(f.pixels) * int64(f.differences),
	}
	const once = 1
	if !thesis {
		w.add(once, f.gramCall(f.diagonalise), f.basisCall(f.kept))
		return w
	}
	// CSU forms every column of XV, kept or not. It then forms XᵀX again, for a check that is switched off.
	noCheck := func() error { return f.progress.poll() }
	w.add(once, f.gramCall(f.diagonalise), f.basisCall(f.differences), f.gramCall(noCheck))
	return w
}

// formDifferences makes X and the subspace's mean.
func (f *fitter) formDifferences() {
	f.x = f.memory.matrix(f.pixels, f.differences)
	f.subspace.Mean = make([]float64, f.pixels)
	// X is formed and centred a band of rows at a time, so that the band can stay in the cache in between. The height
	// is a choice: with DefaultDifferences columns, a band takes 800 KiB.
	const bandRows = 1024
	for top := 0; top < f.pixels; top += bandRows {
		bottom := min(top+bandRows, f.pixels)
		band := f.x.Slice(top, bottom, 0, f.differences)
		mean := f.subspace.Mean[top:bottom]
		for j, pair := range f.pairs {
			doubles.Difference(band.Col(j), pair[0][top:bottom], pair[1][top:bottom])
			doubles.AddScaled(mean, band.Col(j), 1)
		}
		doubles.Scale(mean, 1/float64(f.differences))
		for j := range band.Cols {
			doubles.AddScaled(band.Col(j), mean, -1)
		}
	}
}

// gramCall returns the Call that forms the Gram matrix XᵀX, and then calls use.
func (f *fitter) gramCall(use func() error) Call {
	return Call{
		Products: []Shape{innerProducts(f.differences, f.differences, f.pixels)},
		operands: func() []Product {
			f.gram = gemm.New(f.differences, f.differences)
			return []Product{{C: f.gram, A: f.x, B: f.x, Transposed: true}}
		},
		use: use,
	}
}

// diagonalise finds V and the subspace's eigenvalues from f.gram, and checks that the differences have enough rank.
func (f *fitter) diagonalise() error {
	if err := f.progress.advance(1); err != nil { // XᵀX is done
		return err
	}
	values, vectors, err := eigen.Symmetric(f.progress.ctx, f.gram)
	if errors.Is(err, eigen.ErrNoConvergence) {
		return fmt.Errorf("%w: train on other pairs", err)
	}
	if err != nil {
		return err
	}
	for j := range values {
		values[j] = max(values[j], 0) // only rounding can make an eigenvalue negative
	}
	f.vectors = vectors
	f.subspace.Values = values[:eigenvalueCount(f.differences)] // centring makes the last eigenvalue zero

	if err := f.progress.advance(1); err != nil { // the eigenvectors are done
		return err
	}
	return checkRank(f.kind, f.subspace.Values, f.kept)
}

// basisCall returns the Call that forms the given number of columns of XV, and normalises the first f.kept of them
// to make the subspace's basis.
func (f *fitter) basisCall(columns int) Call {
	// The workload counts these passes for every column that is formed, though only the kept ones need them.
	const passes = 2 // to find a column's length, and to scale it
	var xv gemm.Matrix
	return Call{
		Products: []Shape{{M: f.pixels, N: columns, K: f.differences}},
		elements: passes * f.pixels * columns,
		operands: func() []Product {
			xv = gemm.New(f.pixels, columns)
			v := f.vectors.Slice(0, f.differences, 0, columns)
			return []Product{{C: xv, A: f.x, B: v}}
		},
		use: func() error {
			f.subspace.Basis = xv.Slice(0, f.pixels, 0, f.kept)
			for j := range f.kept {
				vector := xv.Col(j)
				length := math.Sqrt(doubles.Dot(vector, vector)) // cannot overflow, since the pixels are float32
				doubles.Scale(vector, 1/length)
			}
			return f.progress.advance(1)
		},
	}
}

// checkRank returns an error if the differences span fewer than two directions, if no eigenvalue is kept, or if a score
// would divide by a rounding error. A score divides by each kept eigenvalue, and by the mean of the discarded ones, if
// there are any. values must be in falling order.
func checkRank(kind string, values []float64, kept int) error {
	// An eigenvalue counts as a rounding error up to this fraction of the largest. The value is a choice: it is well
	// above float64's precision of 2e-16, to allow for the errors that build up in XᵀX and in the eigensolver.
	const rounding = 1e-11
	isRounding := func(v float64) bool { return v <= rounding*values[0] }
	rank := slices.IndexFunc(values, isRounding)
	if rank < 0 {
		rank = len(values)
	}
	const leastRank = 2                // one eigenvalue to keep, and one to discard
	needed := min(kept+1, len(values)) // the kept eigenvalues, and the largest discarded one
	switch {
	case rank < leastRank:
		return fmt.Errorf("too few images to train on: the %s differences hardly vary: add different images", kind)
	case kept == 0:
		return fmt.Errorf("the cutoff keeps none of the %d %s vectors: raise it", len(values), kind)
	case rank < needed:
		workable := workableCutoff(rank, len(values))
		return fmt.Errorf("too few images to train on: "+
			"the %s differences span %d directions, and the cutoff keeps %d: "+
			"add images, or lower the cutoff to %.3g", kind, rank, kept, workable)
	}
	return nil
}
