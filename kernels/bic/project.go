package bic

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// Project scores every pair of faces. For j <= i it scores face i - face j, and
// mirrors the result. A face's distance to itself is not zero, because each
// subspace has a mean.
func (e Engine) Project(ctx context.Context, m Model, faces Faces) (Distances, error) {
	pixels, err := faces.pixels()
	if err != nil {
		return Distances{}, err
	}
	p := &projector{
		pixels:  pixels,
		images:  len(faces),
		vectors: [2]int{m.Intra.Basis.Cols, m.Extra.Basis.Cols},
		mul:     e.multiplier(),
		faces:   faces,
	}
	for i, s := range []Subspace{m.Intra, m.Extra} {
		if len(s.Mean) != pixels || s.Basis.Rows != pixels {
			return Distances{}, fmt.Errorf("the model is for images of %d pixels, and %s has %d: "+
				"train on images of this size", len(s.Mean), faces[0].Name, pixels)
		}
		if !doubles.Finite(s.Values) { // the first score will show such a number in the mean or the basis
			return Distances{}, errModelNotFinite
		}
		p.scorers[i] = newScorer(s)
	}
	p.out = Distances{ML: gemm.New(p.images, p.images), MAP: gemm.New(p.images, p.images)}
	for _, f := range faces {
		p.out.Names = append(p.out.Names, f.Name)
	}
	p.progress = newStage(ctx, "projecting", pairsAmong(p.images))
	defer p.memory.end()
	if err := p.plan(e.Thesis).compute(p.mul); err != nil {
		return Distances{}, err
	}
	return p.out, nil
}

var errModelNotFinite = errors.New("the model holds a NaN or an infinity, or overflows: train again")

// Projection is the work of Project, with subspaces of the given numbers of
// vectors. The thesis makes one product per subspace for each pair j <= i.
// Otherwise each image is projected once. A pair so nearly identical that it must
// be scored in the thesis's way then adds two products that no size foretells.
func (e Engine) Projection(pixels, images, intra, extra int) Workload {
	p := &projector{pixels: pixels, images: images, vectors: [2]int{intra, extra}}
	return p.plan(e.Thesis)
}

// pairsAmong counts the pairs j <= i of n images.
func pairsAmong(n int) int { return n * (n + 1) / 2 }

// A scorer gives minus twice the log-likelihood of a difference image, up to a
// constant. With d = difference - mean and y = Basisᵀd,
//
//	L = Σ y²/λ + (|d|² - Σ y²)/ρ = Σ y²(1/λ - 1/ρ) + |d|²/ρ,
//
// where ρ is the mean discarded eigenvalue, or 1 if none is discarded. As in
// CSU's program, a term whose divisor is zero is left out.
type scorer struct {
	Subspace
	weights  []float64   // 1/λ - 1/ρ, for each vector
	residual float64     // 1/ρ
	d, y     gemm.Matrix // scratch, a column each
}

func newScorer(s Subspace) scorer {
	inverse := func(v float64) float64 {
		if v == 0 {
			return 0
		}
		return 1 / v
	}
	sc := scorer{Subspace: s, residual: 1, d: gemm.New(s.Basis.Rows, 1), y: gemm.New(s.Basis.Cols, 1)}
	discarded := s.Values[s.Basis.Cols:]
	if len(discarded) > 0 {
		sc.residual = inverse(floats.Sum(discarded) / float64(len(discarded)))
	}
	for _, v := range s.Values[:s.Basis.Cols] {
		sc.weights = append(sc.weights, inverse(v)-sc.residual)
	}
	return sc
}

// score returns L for the d and y that s holds.
func (s *scorer) score() float64 {
	weighted := 0.0
	for k, y := range s.y.Data {
		weighted += s.weights[k] * y * y
	}
	return weighted + doubles.Dot(s.d.Data, s.d.Data)*s.residual
}

// A likelihoods holds L for the intrapersonal and the extrapersonal subspace.
type likelihoods [2]float64

// A projector scores every pair of faces in the two subspaces.
type projector struct {
	pixels, images int
	vectors        [2]int // of each subspace

	// The rest is needed to compute, but not to plan.
	mul      Multiplier
	faces    Faces
	scorers  [2]scorer
	out      Distances
	progress *stage // counts pairs
	memory   loan
}

func (p *projector) plan(thesis bool) Workload {
	if thesis {
		return p.pairByPair()
	}
	return p.imageByImage()
}

func (p *projector) allVectors() int { return p.vectors[0] + p.vectors[1] }

func (p *projector) store(i, j int, l likelihoods) {
	p.out.ML.Set(i, j, l[0])
	p.out.ML.Set(j, i, l[0])
	p.out.MAP.Set(i, j, l[0]+l[1])
	p.out.MAP.Set(j, i, l[0]+l[1])
}

// An indexPair stands for the difference face i - face j.
type indexPair struct{ i, j int }

// pairCall scores a pair by the definition, with one product per subspace. It reads
// *pair each time that it is made.
func (p *projector) pairCall(pair *indexPair, use func(likelihoods) error) Call {
	return Call{
		Products: []Shape{innerProducts(p.vectors[0], 1, p.pixels), innerProducts(p.vectors[1], 1, p.pixels)},
		// Each subspace's difference is formed, centred and measured, and then scored.
		elements: 2*3*p.pixels + p.allVectors(),
		operands: func() []Product {
			products := make([]Product, len(p.scorers))
			for k, s := range p.scorers {
				doubles.Difference(s.d.Data, p.faces[pair.i].Pixels, p.faces[pair.j].Pixels)
				doubles.AddScaled(s.d.Data, s.Mean, -1)
				products[k] = Product{C: s.y, A: s.Basis, B: s.d, Transposed: true}
			}
			return products
		},
		use: func() error {
			var l likelihoods
			for k, s := range p.scorers {
				l[k] = s.score()
			}
			if !doubles.Finite(l[:]) {
				return errModelNotFinite
			}
			return use(l)
		},
	}
}

// pairByPair is the thesis's projection: n(n+1) matrix-vector products.
func (p *projector) pairByPair() Workload {
	var pair indexPair
	storeAndMoveOn := func(l likelihoods) error {
		p.store(pair.i, pair.j, l)
		pair.j++
		if pair.j > pair.i {
			pair = indexPair{i: pair.i + 1}
		}
		return p.progress.advance(1)
	}
	var w Workload
	w.add(pairsAmong(p.images), p.pairCall(&pair, storeAndMoveOn))
	return w
}
