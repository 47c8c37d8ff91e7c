package bic

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// Project scores every pair of faces. For j <= i it scores face i - face j, and
// mirrors the result. A face's distance to itself is not zero, because each
// subspace has a mean.
func (e Engine) Project(ctx context.Context, m Model, faces Faces) (Distances, error) {
	pixels, err := faces.pixels()
	if err != nil {
		return Distances{}, err
	}
	p := projector{mul: e.multiplier(), faces: faces, pixels: pixels}
	for i, s := range []Subspace{m.Intra, m.Extra} {
		if len(s.Mean) != pixels || s.Basis.Rows != pixels {
			return Distances{}, fmt.Errorf("the model is for images of %d pixels, and %s has %d: train on images of this size",
				len(s.Mean), faces[0].Name, pixels)
		}
		if !s.finite() {
			return Distances{}, errors.New("the model holds a NaN or an infinity: train again")
		}
		p.scorers[i] = newScorer(s)
	}
	p.out = Distances{ML: gemm.New(len(faces), len(faces)), MAP: gemm.New(len(faces), len(faces))}
	for _, f := range faces {
		p.out.Names = append(p.out.Names, f.Name)
	}
	p.mul.Begin(e.Projection(pixels, len(faces), m.Intra.Basis.Cols, m.Extra.Basis.Cols))
	p.pairs = newStage(ctx, "projecting", len(faces)*(len(faces)+1)/2)
	if e.Thesis {
		err = p.pairByPair()
	} else {
		err = p.imageByImage()
	}
	return p.out, err
}

// A scorer gives minus twice the log-likelihood of a difference image, up to a
// constant. With d = difference - mean and y = Basisᵀd,
//
//	L = Σ y²/λ + (|d|² - Σ y²)/ρ,
//
// where ρ is the mean discarded eigenvalue, or 1 if none is discarded. As in
// CSU's program, a term whose divisor is zero is left out.
type scorer struct {
	Subspace
	weights  []float64 // 1/λ
	residual float64   // 1/ρ
	d, y     gemm.Matrix
}

func newScorer(s Subspace) scorer {
	inverse := func(v float64) float64 {
		if v == 0 {
			return 0
		}
		return 1 / v
	}
	sc := scorer{Subspace: s, residual: 1, d: gemm.New(s.Basis.Rows, 1), y: gemm.New(s.Basis.Cols, 1)}
	for _, v := range s.Values[:s.Basis.Cols] {
		sc.weights = append(sc.weights, inverse(v))
	}
	if discarded := s.Values[s.Basis.Cols:]; len(discarded) > 0 {
		sc.residual = inverse(floats.Sum(discarded) / float64(len(discarded)))
	}
	return sc
}

// score returns L, given y and |d|².
func (s *scorer) score(y []float64, squared float64) float64 {
	var within, explained float64
	for k, w := range s.weights {
		within += y[k] * y[k] * w
		explained += y[k] * y[k]
	}
	return within + (squared-explained)*s.residual
}

// A likelihoods holds L for the intrapersonal and the extrapersonal subspace.
type likelihoods [2]float64

type projector struct {
	mul     Multiplier
	faces   Faces
	scorers [2]scorer
	pixels  int
	out     Distances
	pairs   *stage
}

func (p *projector) store(i, j int, l likelihoods) {
	p.out.ML.Set(i, j, l[0])
	p.out.ML.Set(j, i, l[0])
	p.out.MAP.Set(i, j, l[0]+l[1])
	p.out.MAP.Set(j, i, l[0]+l[1])
}

// pair scores face i - face j by the definition, with one product a subspace.
func (p *projector) pair(i, j int) (l likelihoods, err error) {
	var products [len(l)]Product
	for k, s := range p.scorers {
		subtract(s.d.Data, p.faces[i].Pixels, p.faces[j].Pixels)
		floats.Sub(s.d.Data, s.Mean)
		products[k] = Product{s.y, s.Basis, s.d, true}
	}
	err = p.mul.Multiply(products[:]...)
	for k, s := range p.scorers {
		l[k] = s.score(s.y.Data, floats.Dot(s.d.Data, s.d.Data))
	}
	return l, err
}

// pairByPair is the thesis's projection: n(n+1) matrix-vector products.
func (p *projector) pairByPair() error {
	for i := range p.faces {
		for j := range i + 1 {
			l, err := p.pair(i, j)
			if err = cmp.Or(err, p.pairs.advance(1)); err != nil {
				return err
			}
			p.store(i, j, l)
		}
	}
	return nil
}
