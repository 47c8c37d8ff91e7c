package bic

import (
	"slices"

	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// This file orders the products that a projectedScorer needs. linear.go gives the algebra.

// panelImages is the most images in a panel. Only two panels are held as float64 at a time. The number is a choice:
// larger panels take more memory, and smaller ones make each image be converted to float64 more often.
const panelImages = 256

// A panel holds consecutive images, each minus the average face, as the columns of a matrix.
type panel struct {
	gemm.Matrix
	first int         // the index of the panel's first image
	room  gemm.Matrix // storage for a full panel, allocated by the first load
}

// A panelProjector projects each image once, and takes the inner products of all
// pairs of images two panels at a time.
type panelProjector struct {
	*projector
	size int // the images in every panel but the last

	average        []float32   // the face that every image is taken relative to
	axes           gemm.Matrix // each subspace's basis and then its mean, so that one product serves both
	projected      gemm.Matrix // axesᵀimage, for each image
	subspaces      [subspaceCount]projectedScorer
	squaredLengths []float64  // of each image, known once the pairs within its panel are scored
	itself         pairScores // the scores of an image minus itself, which are the same for every image

	later, earlier panel // the two panels whose images are being paired
	nextEarlier    int   // the first image of the panel that is loaded into earlier next
}

// imageByImage returns the workload that projects each image once. The workload first goes forwards through the
// panels, projecting each panel and scoring the pairs within it. It then goes backwards, and pairs each panel with
// all the earlier panels.
func (p *projector) imageByImage() Workload {
	pp := &panelProjector{projector: p, size: round.EqualSize(p.images, panelImages)}
	leadingPanels := (p.images - 1) / pp.size // all but the last, which may be smaller
	lastSize := p.images - leadingPanels*pp.size
	keepItself := func(scores pairScores) error {
		pp.itself = scores
		return nil
	}
	w := Workload{
		setUp:    pp.setUp,
		Elements: int64(p.pixels) * int64(p.images), // one pass to average the images
	}
	scoreItself := p.pairCall(&indexPair{i: 0, j: 0}, keepItself)
	w.add(1, pp.axesCall(intrapersonal), pp.axesCall(extrapersonal), scoreItself)

	// Forwards.
	w.add(leadingPanels, pp.projectCall(pp.size), pp.withinCall(pp.size))
	w.add(1, pp.projectCall(lastSize), pp.withinCall(lastSize))

	// Backwards: the last panel with each leading panel, and then the leading panels with each other.
	w.add(leadingPanels, pp.betweenCall(lastSize))
	leadingPairs := leadingPanels * (leadingPanels - 1) / 2
	w.add(leadingPairs, pp.betweenCall(pp.size))
	return w
}

// allAxes counts the columns of axes: the basis vectors, and each subspace's mean.
func (p *panelProjector) allAxes() int { return p.allVectors() + subspaceCount }

// setUp finds the average face, and allocates the matrices that the calls fill.
func (p *panelProjector) setUp() {
	p.average = average(p.faces)
	p.axes = p.memory.matrix(p.pixels, p.allAxes())
	p.projected = gemm.New(p.allAxes(), p.images)
	p.squaredLengths = make([]float64, p.images)
}

// load fills a panel with the images from the given index on.
func (p *panelProjector) load(to *panel, first int) {
	if to.room.Data == nil {
		to.room = p.memory.matrix(p.pixels, p.size)
	}
	count := min(p.size, p.images-first)
	to.first = first
	to.Matrix = to.room.Slice(0, p.pixels, 0, count)
	for j := range count {
		doubles.Difference(to.Col(j), p.faces[first+j].Pixels, p.average)
	}
}

// axesCall returns the Call that copies one subspace's basis and mean into p.axes, and projects the mean.
func (p *panelProjector) axesCall(subspace int) Call {
	vectors := p.vectors[subspace]
	axisCount := vectors + 1 // the basis and the mean
	first := 0               // the subspace's first column of p.axes
	if subspace == extrapersonal {
		first = p.vectors[intrapersonal] + 1 // after the first basis and its mean
	}
	end := first + axisCount
	s := &p.scorers[subspace]
	var projectedMean gemm.Matrix
	return Call{
		Products: []Shape{innerProducts(axisCount, 1, p.pixels)},
		elements: p.pixels * axisCount,
		operands: func() []Product {
			axes := p.axes.Slice(0, p.pixels, first, end)
			for j := range vectors {
				copy(axes.Col(j), s.Basis.Col(j))
			}
			copy(axes.Col(vectors), s.Mean)
			projectedMean = gemm.New(axisCount, 1)
			meanAxis := p.axes.Slice(0, p.pixels, end-1, end)
			return []Product{{C: projectedMean, A: axes, B: meanAxis, Transposed: true}}
		},
		use: func() error {
			projectedImages := p.projected.Slice(first, end, 0, p.images)
			p.subspaces[subspace] = newProjectedScorer(s, projectedImages, projectedMean.Col(0))
			return nil
		},
	}
}

// projectCall returns the Call that loads the next panel, of count images, into p.later and projects it.
func (p *panelProjector) projectCall(count int) Call {
	return Call{
		Products: []Shape{innerProducts(p.allAxes(), count, p.pixels)},
		elements: p.pixels * count,
		operands: func() []Product {
			first := p.later.first + p.later.Cols // 0 before the first load
			p.load(&p.later, first)
			result := p.projected.Slice(0, p.allAxes(), first, first+count)
			return []Product{{C: result, A: p.axes, B: p.later.Matrix, Transposed: true}}
		},
		use: func() error { return nil }, // the product is already in its place in p.projected
	}
}

// scorePasses is the loop iterations that a workload counts for each pair and basis vector: one to subtract the
// projections, and one to sum.
const scorePasses = 2

// withinCall returns the Call that records the squared lengths of the count images in p.later, and scores the pairs
// among them.
func (p *panelProjector) withinCall(count int) Call {
	var inner gemm.Matrix
	return Call{
		Products: []Shape{innerProducts(count, count, p.pixels)},
		elements: scorePasses * p.allVectors() * pairsAmong(count),
		operands: func() []Product {
			inner = gemm.New(count, count)
			return []Product{{C: inner, A: p.later.Matrix, B: p.later.Matrix, Transposed: true}}
		},
		use: func() error {
			first := p.later.first
			for i := range count {
				p.squaredLengths[first+i] = inner.At(i, i)
			}
			for i := range count {
				image := first + i
				p.store(image, image, p.itself)
				withEarlier := inner.Col(i)[:i]
				if err := p.scoreAgainst(image, first, withEarlier); err != nil {
					return err
				}
			}
			return p.progress.advance(pairsAmong(count))
		},
	}
}

// betweenCall returns the Call that moves to the next pair of panels, and scores their images against each other.
// The later panel has count images. The first such Call relies on the forward pass having left the last panel in
// p.later.
func (p *panelProjector) betweenCall(count int) Call {
	loaded := p.pixels * p.size // the elements of one panel
	scored := scorePasses * p.allVectors() * p.size * count
	var inner gemm.Matrix
	return Call{
		Products: []Shape{innerProducts(p.size, count, p.pixels)},
		elements: loaded + scored,
		operands: func() []Product {
			if p.nextEarlier == p.later.first {
				// The later panel has been paired with every earlier one. The one just before it,
				// which is still loaded, takes its place.
				p.later, p.earlier = p.earlier, p.later
				p.nextEarlier = 0
			}
			p.load(&p.earlier, p.nextEarlier)
			p.nextEarlier += p.size
			inner = gemm.New(p.size, count)
			return []Product{{C: inner, A: p.earlier.Matrix, B: p.later.Matrix, Transposed: true}}
		},
		use: func() error {
			for i := range count {
				if err := p.scoreAgainst(p.later.first+i, p.earlier.first, inner.Col(i)); err != nil {
					return err
				}
			}
			return p.progress.advance(p.size * count)
		},
	}
}

// scoreAgainst scores image i against the images that start at index first. inner holds the inner products of image
// i with those images.
func (p *panelProjector) scoreAgainst(i, first int, inner []float64) error {
	for n, product := range inner {
		j := first + n
		squaredLengths := p.squaredLengths[i] + p.squaredLengths[j]
		intra, intraAccurate := p.subspaces[intrapersonal].scorePair(i, j, product, squaredLengths)
		extra, extraAccurate := p.subspaces[extrapersonal].scorePair(i, j, product, squaredLengths)
		if intraAccurate && extraAccurate {
			p.store(i, j, pairScores{intrapersonal: intra, extrapersonal: extra})
			continue
		}
		if err := p.scoreClosePair(i, j); err != nil {
			return err
		}
	}
	return nil
}

// scoreClosePair scores a pair without its projections, for faces so alike that those give an inaccurate score.
func (p *panelProjector) scoreClosePair(i, j int) error {
	storeAndPoll := func(scores pairScores) error {
		p.store(i, j, scores)
		return p.progress.poll() // such pairs are slow
	}
	if slices.Equal(p.faces[i].Pixels, p.faces[j].Pixels) {
		return storeAndPoll(p.itself)
	}
	call := p.pairCall(&indexPair{i: i, j: j}, storeAndPoll)
	return call.compute(p.mul)
}

// average returns the mean face. Any face near it would serve, so it is rounded to single precision.
func average(faces Faces) []float32 {
	sum := make([]float64, len(faces[0].Pixels))
	for _, f := range faces {
		doubles.AddSingles(sum, f.Pixels)
	}
	doubles.Scale(sum, 1/float64(len(faces)))
	mean := make([]float32, len(sum))
	for i, v := range sum {
		mean[i] = float32(v)
	}
	return mean
}
