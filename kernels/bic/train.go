package bic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// DefaultCutoff is the percentage of the eigenvectors that CSU keeps.
const DefaultCutoff = 60

// minDifferences leaves one eigenvalue to keep and one to discard.
const minDifferences = 3

// A Subspace is a Gaussian model of difference images.
type Subspace struct {
	Mean   []float64
	Values []float64   // all the eigenvalues of XᵀX, largest first
	Basis  gemm.Matrix // a unit eigenvector for each of the first values
	Cutoff float64     // the percentage of the vectors that training kept
}

func (s Subspace) finite() bool {
	parts := [][]float64{s.Mean, s.Values}
	for j := range s.Basis.Cols {
		parts = append(parts, s.Basis.Col(j))
	}
	return !slices.ContainsFunc(parts, func(part []float64) bool { return slices.ContainsFunc(part, notFinite) })
}

// A Model is a trained classifier.
type Model struct{ Intra, Extra Subspace }

// Train fits a subspace to each kind of pair, and keeps cutoff percent of its
// eigenvectors. It refuses pairs that span too few directions for that: the
// scores would then be divided by rounding errors.
func (e Engine) Train(ctx context.Context, faces Faces, pairs Pairs, cutoff float64) (Model, error) {
	var m Model
	if !(cutoff > 0 && cutoff <= 100) {
		return m, fmt.Errorf("the cutoff is %v: give a percentage above 0, up to 100", cutoff)
	}
	pixels, err := faces.pixels()
	if err != nil {
		return m, err
	}
	byName := make(map[string][]float32, len(faces))
	for _, f := range faces {
		byName[f.Name] = f.Pixels
	}
	for _, name := range pairs.Names() {
		if byName[name] == nil {
			return m, fmt.Errorf("the pairs name %s, which is not among the images", name)
		}
	}
	most := min(MaxDifferences, maxDifferencePixels/pixels)
	if n := [...]int{len(pairs.Intra), len(pairs.Extra)}; min(n[0], n[1]) < minDifferences || max(n[0], n[1]) > most {
		return m, fmt.Errorf("cannot train on %d intrapersonal and %d extrapersonal differences of %d pixels: give %d to %d of each",
			n[0], n[1], pixels, minDifferences, most)
	}
	steps := newStage(ctx, "training", 2*fitSteps)
	fit := func(kind string, pairs []Pair) (Subspace, error) {
		e.multiplier().Begin(e.Training(pixels, len(pairs), cutoff))
		x := gemm.New(pixels, len(pairs))
		for j, pair := range pairs {
			subtract(x.Col(j), byName[pair[0]], byName[pair[1]])
		}
		return e.fit(steps, kind, x, cutoff)
	}
	if m.Intra, err = fit("intrapersonal", pairs.Intra); err == nil {
		m.Extra, err = fit("extrapersonal", pairs.Extra)
	}
	return m, err
}

// subtract stores a - b in dst.
func subtract(dst []float64, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = float64(a[i]) - float64(b[i])
	}
}

// fitSteps are the differences, their products, the eigenvectors and the basis.
const fitSteps = 4

// fit finds the principal components of x's columns by the snapshot method: if
// v is an eigenvector of XᵀX, then Xv is one of XXᵀ. It overwrites x.
func (e Engine) fit(steps *stage, kind string, x gemm.Matrix, cutoff float64) (Subspace, error) {
	s := Subspace{Mean: make([]float64, x.Rows), Cutoff: cutoff}
	if err := steps.advance(1); err != nil {
		return s, err
	}
	for j := range x.Cols {
		floats.Add(s.Mean, x.Col(j))
	}
	floats.Scale(1/float64(x.Cols), s.Mean)
	for j := range x.Cols {
		floats.Sub(x.Col(j), s.Mean)
	}
	mul, gram := e.multiplier(), gemm.New(x.Cols, x.Cols)
	if err := cmp.Or(mul.Multiply(Product{gram, x, x, true}), steps.advance(1)); err != nil {
		return s, err
	}
	values, vectors, err := eigen(steps.ctx, gram)
	if err = cmp.Or(err, steps.advance(1)); err != nil {
		return s, err
	}
	s.Values = values[:x.Cols-1] // centring leaves the last one zero
	kept := Kept(x.Cols, cutoff)
	if err := checkRank(kind, s.Values, kept); err != nil {
		return s, err
	}
	if !e.Thesis {
		vectors = vectors.Slice(0, x.Cols, 0, kept)
	}
	basis := gemm.New(x.Rows, vectors.Cols)
	if err := mul.Multiply(Product{basis, x, vectors, false}); err != nil {
		return s, err
	}
	s.Basis = basis.Slice(0, x.Rows, 0, kept)
	for j := range kept {
		floats.Scale(1/floats.Norm(s.Basis.Col(j), 2), s.Basis.Col(j))
	}
	if e.Thesis { // CSU forms the product again, for a check that is switched off
		err = mul.Multiply(Product{gram, x, x, true})
	}
	return s, cmp.Or(err, steps.advance(1))
}

// eigen returns a symmetric matrix's eigenvalues, largest first and none below
// zero, and its eigenvectors as columns.
func eigen(ctx context.Context, a gemm.Matrix) ([]float64, gemm.Matrix, error) {
	n := a.Rows
	var decomposition mat.EigenSym
	// The solver can take many seconds and cannot be stopped, so it is left behind.
	converged := make(chan bool, 1)
	go func() { converged <- decomposition.Factorize(mat.NewSymDense(n, a.Data), true) }()
	select {
	case <-ctx.Done():
		return nil, gemm.Matrix{}, ctx.Err()
	case ok := <-converged:
		if !ok {
			return nil, gemm.Matrix{}, errors.New("the eigenvalues did not converge: train on other pairs")
		}
	}
	var ascending mat.Dense
	decomposition.VectorsTo(&ascending)
	values, vectors := decomposition.Values(nil), gemm.New(n, n)
	slices.Reverse(values)
	for j := range n {
		values[j] = max(values[j], 0)
		mat.Col(vectors.Col(j), n-1-j, &ascending)
	}
	return values, vectors, nil
}

// checkRank makes sure that the kept eigenvalues, and the first discarded one,
// are more than rounding errors.
func checkRank(kind string, values []float64, kept int) error {
	rank := slices.IndexFunc(values, func(v float64) bool { return v <= 1e-11*values[0] })
	switch {
	case rank == 0 || rank == 1:
		return fmt.Errorf("too few images to train on: the %s differences hardly vary: add different images", kind)
	case kept == 0:
		return fmt.Errorf("the cutoff keeps none of the %d %s vectors: raise it", len(values), kind)
	case rank > 0 && rank <= kept:
		return fmt.Errorf("too few images to train on: the %s differences span %d directions, and the cutoff keeps %d: add images, or lower the cutoff to %.3g",
			kind, rank, kept, DefaultCutoff*float64(rank)/float64(len(values)))
	}
	return nil
}
