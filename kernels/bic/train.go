package bic

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// DefaultCutoff is the percentage of the eigenvectors that CSU keeps.
const DefaultCutoff = 60

// MinDifferences is the fewest differences to train a subspace on. They give one eigenvalue to keep and one to discard.
const MinDifferences = 3

// A Subspace is a Gaussian model of difference images. Below, X has a column for each difference, minus their mean.
type Subspace struct {
	Mean   []float64   // the mean difference image
	Values []float64   // the eigenvalues of XᵀX, largest first, without the last, which is zero
	Basis  gemm.Matrix // the unit eigenvectors of XXᵀ for the largest Values, one in each column
	Cutoff float64     // the percentage of the vectors that training kept
}

// eigenvalueCount returns the number of Values in a subspace that is trained on the given number of differences.
// Subtracting their mean takes one direction away.
func eigenvalueCount(differences int) int { return differences - 1 }

// Kept returns the number of basis vectors in a subspace that is trained on the given number of differences, with a
// cutoff in percent.
func Kept(differences int, cutoff float64) int {
	eigenvalues := float64(eigenvalueCount(differences))
	return int(eigenvalues * cutoff / 100)
}

// workableCutoff returns the cutoff that keeps DefaultCutoff percent of a subspace's nonzero eigenvalues. There is one
// of those for each direction that the differences span.
func workableCutoff(nonzero, eigenvalues int) float64 {
	return DefaultCutoff * float64(nonzero) / float64(eigenvalues)
}

// A Model is a trained classifier. Each subspace has at least one basis vector, and an eigenvalue for each vector.
type Model struct{ Intra, Extra Subspace }

// These index the arrays that have an element for each of a model's subspaces.
const (
	intrapersonal = iota
	extrapersonal
	subspaceCount
)

// Train fits a subspace to each kind of pair, and keeps cutoff percent of each subspace's eigenvectors. It refuses
// pairs whose differences span too few directions for that cutoff, because the scores would then be divided by
// eigenvalues that are only rounding errors.
func (e Engine) Train(ctx context.Context, faces Faces, pairs Pairs, cutoff float64) (Model, error) {
	var m Model
	if !(cutoff > 0 && cutoff <= 100) { // so that a NaN fails
		return m, fmt.Errorf("the cutoff is %v: give a percentage above 0, up to 100", cutoff)
	}
	if err := faces.check(); err != nil {
		return m, err
	}
	pixels := len(faces[0].Pixels)
	byName := make(map[string][]float32, len(faces))
	for _, f := range faces {
		byName[f.Name] = f.Pixels
	}
	if err := pairs.check(byName, pixels); err != nil {
		return m, err
	}
	progress := newStage(ctx, "training", subspaceCount*fitSteps)
	fit := func(kind string, ofKind []Pair) (Subspace, error) {
		if err := progress.poll(); err != nil {
			return Subspace{}, err
		}
		f := newFitter(pixels, len(ofKind), cutoff)
		f.kind = kind
		f.progress = progress
		for _, pair := range ofKind {
			f.pairs = append(f.pairs, [2][]float32{byName[pair[0]], byName[pair[1]]})
		}
		defer f.memory.release()
		err := f.plan(e.Thesis).compute(e.multiplier())
		return f.subspace, err
	}
	var err error
	m.Intra, err = fit("intrapersonal", pairs.Intra)
	if err != nil {
		return m, err
	}
	m.Extra, err = fit("extrapersonal", pairs.Extra)
	return m, err
}

// check returns an error if a pair names an image that is not in byName, or if there are too few or too many pairs
// of a kind to train on. pixels is the size of each image.
func (p Pairs) check(byName map[string][]float32, pixels int) error {
	for _, name := range p.Names() {
		if byName[name] == nil {
			return fmt.Errorf("the pairs name %s, which is not among the images", name)
		}
	}
	most := min(MaxDifferences, maxDifferencePixels/pixels)
	intra, extra := len(p.Intra), len(p.Extra)
	if min(intra, extra) < MinDifferences || max(intra, extra) > most {
		return fmt.Errorf("cannot train on %d intrapersonal and %d extrapersonal differences of %d pixels: "+
			"give %d to %d of each", intra, extra, pixels, MinDifferences, most)
	}
	return nil
}

// Training returns the workload of fitting one subspace; Train fits two. With e.Thesis, the workload forms XᵀX, all
// of XV, and XᵀX again, where X holds the differences and V the eigenvectors of XᵀX. Otherwise it forms XᵀX once,
// and only the kept columns of XV.
func (e Engine) Training(pixels, differences int, cutoff float64) Workload {
	return newFitter(pixels, differences, cutoff).plan(e.Thesis)
}
