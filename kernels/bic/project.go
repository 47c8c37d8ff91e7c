package bic

import (
	"context"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// Project scores every pair of faces. For j <= i it scores face i - face j, and
// mirrors the result. A face's distance to itself is not zero, because each
// subspace has a mean.
func (e Engine) Project(ctx context.Context, m Model, faces Faces) (Distances, error) {
	if err := faces.check(); err != nil {
		return Distances{}, err
	}
	pixels := len(faces[0].Pixels)
	p := &projector{
		pixels:  pixels,
		images:  len(faces),
		vectors: [subspaceCount]int{m.Intra.Basis.Cols, m.Extra.Basis.Cols},
		mul:     e.multiplier(),
		faces:   faces,
	}
	for i, s := range []Subspace{intrapersonal: m.Intra, extrapersonal: m.Extra} {
		if err := s.check(faces[0]); err != nil {
			return Distances{}, err
		}
		p.scorers[i] = newScorer(s)
	}
	p.out = Distances{ML: gemm.New(p.images, p.images), MAP: gemm.New(p.images, p.images)}
	for _, f := range faces {
		p.out.Names = append(p.out.Names, f.Name)
	}
	p.progress = newStage(ctx, "projecting", pairsAmong(p.images))
	defer p.memory.release()
	if err := p.plan(e.Thesis).compute(p.mul); err != nil {
		return Distances{}, err
	}
	return p.out, nil
}

// check returns an error if s is malformed, or is for images of another size than face.
func (s Subspace) check(face Face) error {
	pixels := len(face.Pixels)
	if len(s.Mean) != pixels || s.Basis.Rows != pixels {
		return fmt.Errorf("the model is for images of %d pixels, and %s has %d: train on images of this size",
			len(s.Mean), face.Name, pixels)
	}
	if s.Basis.Cols > len(s.Values) {
		return fmt.Errorf("a subspace of the model has %d eigenvectors but only %d eigenvalues",
			s.Basis.Cols, len(s.Values))
	}
	// The mean and the basis need no such check: a NaN or an infinity there reaches the scores, which are checked.
	if !doubles.Finite(s.Values) {
		return errModelNotFinite
	}
	return nil
}

var errModelNotFinite = errors.New("the model holds a NaN or an infinity, or overflows: train again")

// Projection returns the workload of Project, for subspaces of intra and extra vectors. With e.Thesis, there is one
// product per subspace for each pair j <= i. Otherwise each image is projected once; a nearly identical pair then
// takes two more products, in the thesis's way, which the workload leaves out.
func (e Engine) Projection(pixels, images, intra, extra int) Workload {
	p := &projector{pixels: pixels, images: images, vectors: [subspaceCount]int{intra, extra}}
	return p.plan(e.Thesis)
}

// pairsAmong counts the pairs j <= i of n images.
func pairsAmong(n int) int { return n * (n + 1) / 2 }

// pairScores are a pair's scores in each subspace: minus twice the log-likelihoods of its difference, up to a constant.
type pairScores [subspaceCount]float64

// A projector scores every pair of faces in the two subspaces.
type projector struct {
	pixels, images int
	vectors        [subspaceCount]int // the number of basis vectors in each subspace

	// The remaining fields are needed only to compute the workload, not to plan it.
	mul      Multiplier
	faces    Faces
	scorers  [subspaceCount]scorer
	out      Distances
	progress *stage // counts pairs
	memory   workspace
}

// plan returns the workload that fills p.out. For thesis, see [Engine.Thesis].
func (p *projector) plan(thesis bool) Workload {
	if thesis {
		return p.pairByPair()
	}
	return p.imageByImage()
}

// allVectors counts the vectors of both subspaces.
func (p *projector) allVectors() int { return p.vectors[intrapersonal] + p.vectors[extrapersonal] }

// store records the distances between images i and j, at both (i, j) and (j, i).
func (p *projector) store(i, j int, scores pairScores) {
	intra, extra := scores[intrapersonal], scores[extrapersonal]
	p.out.ML.Set(i, j, intra)
	p.out.ML.Set(j, i, intra)
	p.out.MAP.Set(i, j, intra+extra)
	p.out.MAP.Set(j, i, intra+extra)
}

// An indexPair stands for the difference face i - face j.
type indexPair struct{ i, j int }

// pairCall returns the Call that scores a pair directly from its difference image, with one product per subspace,
// and passes the scores to use. The Call reads *pair each time that it runs, so one Call can serve many pairs.
func (p *projector) pairCall(pair *indexPair, use func(pairScores) error) Call {
	const passes = 3 // over each subspace's difference: to form it, centre it and find its length
	pixelIterations := subspaceCount * passes * p.pixels
	return Call{
		Products: []Shape{
			innerProducts(p.vectors[intrapersonal], 1, p.pixels),
			innerProducts(p.vectors[extrapersonal], 1, p.pixels),
		},
		elements: pixelIterations + p.allVectors(), // a score sums one term for each vector
		operands: func() []Product {
			products := make([]Product, len(p.scorers))
			for k, s := range p.scorers {
				difference := s.d.Data
				doubles.Difference(difference, p.faces[pair.i].Pixels, p.faces[pair.j].Pixels)
				doubles.AddScaled(difference, s.Mean, -1) // centre it
				products[k] = Product{C: s.y, A: s.Basis, B: s.d, Transposed: true}
			}
			return products
		},
		use: func() error {
			var scores pairScores
			for k, s := range p.scorers {
				scores[k] = s.score()
			}
			if !doubles.Finite(scores[:]) {
				return errModelNotFinite
			}
			return use(scores)
		},
	}
}

// pairByPair returns the thesis's workload for a projection: n(n+1) matrix-vector products for n images.
func (p *projector) pairByPair() Workload {
	var pair indexPair // goes through (0, 0), (1, 0), (1, 1), (2, 0) and so on
	storeAndMoveOn := func(scores pairScores) error {
		p.store(pair.i, pair.j, scores)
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
