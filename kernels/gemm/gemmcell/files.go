package gemmcell

import (
	"cmp"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// read takes A and B, and the sizes, from the user's files.
func (p *problem) read(r *kernels.Request) (err error) {
	if p.a, _, err = ReadMatrix(r.In[0]); err != nil {
		return err
	}
	if p.b, p.vector, err = ReadMatrix(r.In[1]); err != nil {
		return err
	}
	m, k, side, other := p.a.Rows, p.a.Cols, "columns", "atb"
	if p.transposed {
		m, k, side, other = k, m, "rows", "ab"
	}
	if k != p.b.Rows {
		err = fmt.Errorf("case=%s needs as many %s in A as rows in B, but %s is %d by %d and %s is %d by %d",
			r.Case(), side, r.In[0], p.a.Rows, p.a.Cols, r.In[1], p.b.Rows, p.b.Cols)
		if m == p.b.Rows {
			err = fmt.Errorf("%w; case=%s fits them", err, other)
		}
		return err
	}
	return cmp.Or(r.Set("m", m), r.Set("n", p.b.Cols), r.Set("k", k))
}

// ReadMatrix reads a matrix, or a vector as one column.
func ReadMatrix(path string) (m gemm.Matrix, vector bool, err error) {
	a, err := arrays.Read[float64](path)
	switch {
	case err != nil:
		return m, false, err
	case len(a.Shape) == 1:
		return gemm.Matrix{Rows: len(a.Data), Cols: 1, Stride: len(a.Data), Data: a.Data}, true, nil
	case len(a.Shape) != 2:
		return m, false, fmt.Errorf("%s has %d dimensions; a matrix has 2", path, len(a.Shape))
	}
	m = gemm.New(a.Shape[0], a.Shape[1])
	transposeOf(m).Copy(mat.NewDense(m.Rows, m.Cols, a.Data).T())
	return m, false, nil
}

// transposeOf views a column-major matrix as gonum's row-major one.
func transposeOf(m gemm.Matrix) *mat.Dense { return mat.NewDense(m.Cols, m.Rows, m.Data) }

func (p *problem) Save(path string) error {
	shape := []int{p.m, p.n}
	if p.vector {
		shape = shape[:1]
	}
	return arrays.Write(path, arrays.Array[float64]{Shape: shape, Data: mat.DenseCopyOf(transposeOf(p.c).T()).RawMatrix().Data})
}
