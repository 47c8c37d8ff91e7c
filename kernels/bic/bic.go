// Package bic is the Bayesian intrapersonal/extrapersonal classifier of
// Moghaddam and Pentland, as the Face Identification Evaluation System 5.0 of
// Colorado State University (CSU) defines it. The package reads and writes that
// system's files. "The thesis" is the study that ported CSU's programs to the Cell
// processor.
//
// Recognition takes four steps:
//
//   - [Preprocess] turns portraits and eye coordinates into normalised [Faces].
//   - [Engine.Train] fits one Gaussian subspace to differences between images of
//     one person (intrapersonal), and another to differences between people
//     (extrapersonal).
//   - [Engine.Project] scores the difference of every pair of faces.
//   - [Identify] ranks a gallery of known faces by those scores, for each probe: a
//     face that is to be identified.
//
// For faces that are already cropped, in a folder for each person, [ReadAlbum],
// [List.Split] and [Engine.Evaluate] go from the files to an accuracy.
//
// An [Engine] does all its matrix products through a [Multiplier], so that the
// same steps run on the host or on the modelled Cell. [WithProgress] reports the
// progress of long work. Each Save method writes all its files or none.
package bic

import "github.com/cellbench/cellbench/kernels/gemm"

// The package refuses input beyond these limits before it starts to compute. They are chosen to bound the memory
// that a run takes.
const (
	MaxImages      = 20000   // in a list; a table of the distances among n images takes 8n² bytes
	MaxDifferences = 2000    // to train one subspace on
	MaxPixels      = 1 << 20 // in a normalised face

	maxFacePixels       = 1 << 29 // of all the faces that ReadFaces returns: 2 GiB of float32
	maxDifferencePixels = 1 << 27 // of one subspace's differences: 1 GiB of float64
)

// A Product is C = AB, or C = AᵀB if Transposed. C overlaps neither operand.
type Product struct {
	C, A, B    gemm.Matrix
	Transposed bool
}

// Shape returns the product's sizes.
func (p Product) Shape() Shape {
	return Shape{M: p.C.Rows, N: p.C.Cols, K: p.B.Rows, Transposed: p.Transposed}
}

// A Multiplier computes matrix products. An Engine calls it from one goroutine.
type Multiplier interface {
	// Begin is called at the start of a training or a projection, with the work that will follow.
	Begin(Workload)
	// Multiply computes products that are independent of each other. It sets all of
	// each C, and must not use the matrices after it returns.
	Multiply(...Product) error
}

// Host is the Multiplier that computes natively.
type Host struct {
	Threads int  // 0 means one for each core
	Plain   bool // use the textbook loops, which add each sum in order and ignore Threads
}

// Begin does nothing.
func (Host) Begin(Workload) {}

// Multiply computes the products in turn. It never fails.
func (h Host) Multiply(products ...Product) error {
	for _, p := range products {
		switch {
		case h.Plain && p.Transposed:
			gemm.MulTransPlain(p.C, p.A, p.B)
		case h.Plain:
			gemm.MulPlain(p.C, p.A, p.B)
		case p.Transposed:
			gemm.MulTrans(p.C, p.A, p.B, h.Threads)
		default:
			gemm.Mul(p.C, p.A, p.B, h.Threads)
		}
	}
	return nil
}

// An Engine trains models and scores faces. The zero value uses the fastest method on the host.
type Engine struct {
	Multiplier Multiplier // nil means Host{}

	// Thesis selects the sequence of products that CSU's programs make and the thesis timed; see [Engine.Training]
	// and [Engine.Projection]. If it is false, the Engine uses a shorter sequence that computes nothing twice. The
	// distances from the two agree to a relative error of 1e-9.
	Thesis bool
}

func (e Engine) multiplier() Multiplier {
	if e.Multiplier == nil {
		return Host{}
	}
	return e.Multiplier
}
