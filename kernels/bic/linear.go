package bic

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// Projection is linear, so all that a score needs follows from products of
// single images. With d = a - b - mean,
//
//	Basisᵀd = Basisᵀa - Basisᵀb - Basisᵀmean
//	|d|²    = |a|² - 2a·b + |b|² - 2(mean·a - mean·b) + |mean|².
//
// Both lines cancel when d is small. The images are therefore taken relative to
// their average, and a pair whose score is still too small to trust is scored
// by the definition.
const (
	// panelImages bounds the images held as float64 at a time.
	panelImages = 256

	// trusted is the smallest score, relative to the terms that cancel in it,
	// that keeps ten digits when those terms are good to fourteen.
	trusted = 1e-4
)

// panelSize cuts n images into panels of nearly equal size.
func panelSize(n int) int { return (n-1)/((n-1)/panelImages+1) + 1 }

// A shadow holds what one subspace sees of every image.
type shadow struct {
	*scorer
	images    gemm.Matrix // a column for each image: Basisᵀimage, then mean·image
	mean      []float64   // Basisᵀmean, then |mean|²
	magnifies float64     // the most that the score can magnify an error in |d|²
}

// pair returns L for image i - image j, given their inner product and the sum
// of their squared lengths, and whether it is accurate.
func (s *shadow) pair(i, j int, inner, lengths float64) (float64, bool) {
	k := len(s.weights)
	a := s.images.Col(i)
	b := s.images.Col(j)
	y := s.y.Col(0)
	for n := range y {
		y[n] = a[n] - b[n] - s.mean[n]
	}
	l := s.score(y, lengths-2*inner-2*(a[k]-b[k])+s.mean[k])
	return l, l >= trusted*s.magnifies*(lengths+s.mean[k])
}

// imageByImage projects each image once, and takes the inner products of all
// pairs a panel at a time.
func (p *projector) imageByImage() error {
	n, pixels := len(p.faces), p.pixels
	axes, projected, shadows, err := p.shadows()
	if err != nil {
		return err
	}
	size := panelSize(n)
	rowBuffer, colBuffer := gemm.New(pixels, size), gemm.Matrix{}
	if size < n {
		colBuffer = gemm.New(pixels, size)
	}
	centre := p.average()
	load := func(buffer gemm.Matrix, first int) gemm.Matrix {
		panel := buffer.Slice(0, pixels, 0, min(size, n-first))
		for j := range panel.Cols {
			subtract(panel.Col(j), p.faces[first+j].Pixels, centre)
		}
		return panel
	}
	itself, err := p.pair(0, 0)
	if err != nil {
		return err
	}
	lengths := make([]float64, n) // squared
	for i0 := 0; i0 < n; i0 += size {
		rows := load(rowBuffer, i0)
		if err := p.mul.Multiply(Product{projected.Slice(0, projected.Rows, i0, i0+rows.Cols), axes, rows, true}); err != nil {
			return err
		}
		for j0 := i0; j0 >= 0; j0 -= size { // the diagonal comes first, for the lengths
			cols, pairs := rows, rows.Cols*(rows.Cols+1)/2
			if j0 != i0 {
				cols, pairs = load(colBuffer, j0), rows.Cols*size
			}
			inner := gemm.New(cols.Cols, rows.Cols)
			if err := p.mul.Multiply(Product{inner, cols, rows, true}); err != nil {
				return err
			}
			for i := i0; i < i0+rows.Cols; i++ {
				if j0 == i0 {
					lengths[i] = inner.At(i-i0, i-i0)
					p.store(i, i, itself)
				}
				for j := j0; j < min(i, j0+cols.Cols); j++ {
					intra, intraOK := shadows[0].pair(i, j, inner.At(j-j0, i-i0), lengths[i]+lengths[j])
					extra, extraOK := shadows[1].pair(i, j, inner.At(j-j0, i-i0), lengths[i]+lengths[j])
					l := likelihoods{intra, extra}
					if !intraOK || !extraOK {
						if l, err = p.closePair(i, j, itself); err != nil {
							return err
						}
					}
					p.store(i, j, l)
				}
			}
			if err := p.pairs.advance(pairs); err != nil {
				return err
			}
		}
	}
	return nil
}

// closePair scores two faces that are the same, or nearly so.
func (p *projector) closePair(i, j int, itself likelihoods) (likelihoods, error) {
	if err := p.pairs.advance(0); err != nil || slices.Equal(p.faces[i].Pixels, p.faces[j].Pixels) {
		return itself, err
	}
	return p.pair(i, j)
}

// shadows sets each subspace's basis and mean side by side as axes, so that one
// product serves both. The shadows are views of projected, yet to be filled.
func (p *projector) shadows() (axes, projected gemm.Matrix, shadows [2]shadow, err error) {
	pixels, count := p.pixels, len(p.scorers[0].weights)+len(p.scorers[1].weights)+2
	axes, projected = gemm.New(pixels, count), gemm.New(count, len(p.faces))
	first := 0
	for i := range p.scorers {
		s := &p.scorers[i]
		k := len(s.weights)
		own, mean := axes.Slice(0, pixels, first, first+k+1), gemm.New(k+1, 1)
		for j := range k {
			copy(own.Col(j), s.Basis.Col(j))
		}
		copy(own.Col(k), s.Mean)
		if err = p.mul.Multiply(Product{mean, own, own.Slice(0, pixels, k, k+1), true}); err != nil {
			break
		}
		images := projected.Slice(first, first+k+1, 0, len(p.faces))
		shadows[i] = shadow{s, images, mean.Col(0), max(s.residual, floats.Max(s.weights))}
		first += k + 1
	}
	return axes, projected, shadows, err
}

// average returns the mean face. In single precision, subtracting it from a
// face in double precision loses nothing that matters.
func (p *projector) average() []float32 {
	sum := make([]float64, p.pixels)
	for _, f := range p.faces {
		for i, v := range f.Pixels {
			sum[i] += float64(v)
		}
	}
	centre := make([]float32, len(sum))
	for i, v := range sum {
		centre[i] = float32(v / float64(len(p.faces)))
	}
	return centre
}
