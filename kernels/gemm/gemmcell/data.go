package gemmcell

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// open opens the user's files for A and B, and sets the keys m, n and k from their headers. It returns nil if the
// user gave no files. transposed says that the product is AᵀB, so that A's file is k×m rather than m×k.
func open(r *kernels.Request, transposed bool) (inputs []*kit.Array, err error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	a, m, k, err := kit.OpenMatrix(r.In[0])
	if err != nil {
		return nil, err
	}
	b, rowsOfB, n, err := kit.OpenMatrix(r.In[1])
	if err != nil {
		return nil, err
	}
	if transposed || isVector(a) { // as in NumPy, a vector on the left is a row
		m, k = k, m
	}
	if k != rowsOfB {
		side, otherCase := "columns", "atb"
		if transposed {
			side, otherCase = "rows", "ab"
		}
		err = fmt.Errorf("case=%s needs as many %s in A as rows in B, but %s has the shape %v and %s has %v",
			r.Case(), side, a.Path, a.Shape, b.Path, b.Shape)
		otherCaseFits := m == rowsOfB && !isVector(a)
		if otherCaseFits {
			err = fmt.Errorf("%w; case=%s fits them", err, otherCase)
		}
		return nil, err
	}
	if err := r.Set("m", m); err != nil {
		return nil, err
	}
	if err := r.Set("n", n); err != nil {
		return nil, err
	}
	if err := r.Set("k", k); err != nil {
		return nil, err
	}
	return []*kit.Array{a, b}, nil
}

// Load reads the user's matrices and checks their range, or makes random ones if there are no files.
func (p *problem) Load() (err error) {
	p.c = gemm.New(p.m, p.n)
	rows, cols := p.sidesOfA()
	if p.inputs == nil {
		const seedA, seedB = 1, 2
		p.a = noise(rows, cols, seedA)
		p.b = noise(p.k, p.n, seedB)
		return nil
	}
	p.a, err = loadMatrix(p.inputs[0], rows, cols)
	if err != nil {
		return err
	}
	p.b, err = loadMatrix(p.inputs[1], p.k, p.n)
	if err != nil {
		return err
	}
	return p.checkRange()
}

// noise returns a matrix of seeded random values between -1 and 1.
func noise(rows, cols int, seed uint64) gemm.Matrix {
	return gemm.Matrix{Rows: rows, Cols: cols, Stride: rows, Data: kit.Noise[float64](rows*cols, seed, -1, 1)}
}

// checkRange refuses operands whose largest magnitudes, or the product of those, are so small that the SPU would
// lose digits, since it treats denormal numbers as zero. Tiny elements beside larger ones are accepted.
func (p *problem) checkRange() error {
	// All 53 bits of a value this large lie above the smallest normal number, 2⁻¹⁰²². The margin is a choice.
	const leastPeak = 0x1p-960
	if p.OnHost() {
		return nil
	}
	peakA := floats.Norm(p.a.Data, math.Inf(1))
	peakB := floats.Norm(p.b.Data, math.Inf(1))
	neitherIsZero := min(peakA, peakB) > 0
	if neitherIsZero && min(peakA, peakB, peakA*peakB) < leastPeak {
		return fmt.Errorf("the largest magnitudes are %.2g and %.2g, and the SPU has no denormals; "+
			"scale them up, or use machine=host", peakA, peakB)
	}
	return nil
}

// isVector reports whether f has a single axis.
func isVector(f *kit.Array) bool { return len(f.Shape) == 1 }

// loadMatrix reads a row-major file into a column-major matrix.
func loadMatrix(f *kit.Array, rows, cols int) (gemm.Matrix, error) {
	elements, err := kit.Load[float64](f)
	if err != nil {
		return gemm.Matrix{}, err
	}
	return gemm.Matrix{Rows: rows, Cols: cols, Stride: rows, Data: kit.Transposed(elements, cols)}, nil
}

// Save writes C to path. As NumPy does, it leaves out an axis of C that comes from an input that is a vector.
func (p *problem) Save(path string) error {
	aIsVector := p.inputs != nil && isVector(p.inputs[0])
	bIsVector := p.inputs != nil && isVector(p.inputs[1])
	var shape []int
	if !aIsVector {
		shape = append(shape, p.m)
	}
	if !bIsVector {
		shape = append(shape, p.n)
	}
	return kit.Save(path, kit.Transposed(p.c.Data, p.m), shape...)
}
