package gemmcell

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// open takes the sizes from the headers of the user's files, if there are any.
func (p *problem) open(r *kernels.Request) (inputs []*arrays.File, err error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	a, m, k, err := openMatrix(r.In[0])
	if err != nil {
		return nil, err
	}
	b, rows, n, err := openMatrix(r.In[1])
	if err != nil {
		return nil, err
	}
	side, other := "columns", "atb"
	if p.transposed {
		side, other = "rows", "ab"
	}
	if p.transposed || len(a.Shape) == 1 { // as in NumPy, a vector on the left is a row
		m, k = k, m
	}
	if k != rows {
		err = fmt.Errorf("case=%s needs as many %s in A as rows in B, but %s has the shape %v and %s has %v",
			r.Case(), side, a.Path, a.Shape, b.Path, b.Shape)
		if m == rows && len(a.Shape) == 2 {
			err = fmt.Errorf("%w; case=%s fits them", err, other)
		}
		return nil, err
	}
	p.shape = []int{} // a vector gives C no axis
	if len(a.Shape) == 2 {
		p.shape = append(p.shape, m)
	}
	if len(b.Shape) == 2 {
		p.shape = append(p.shape, n)
	}
	return []*arrays.File{a, b}, cmp.Or(r.Set("m", m), r.Set("n", n), r.Set("k", k))
}

func (p *problem) load(inputs []*arrays.File) (err error) {
	rows, cols := p.sidesOfA()
	if p.a, err = loadMatrix(inputs[0], rows, cols); err != nil {
		return err
	}
	if p.b, err = loadMatrix(inputs[1], p.k, p.n); err != nil || p.OnHost() {
		return err
	}
	const faintest = 0x1p-960                                                      // as in kit.CheckRange, for doubles
	a, b := floats.Norm(p.a.Data, math.Inf(1)), floats.Norm(p.b.Data, math.Inf(1)) // the largest magnitudes
	if min(a, b) > 0 && min(a, b, a*b) < faintest {
		return fmt.Errorf("the largest magnitudes are %.2g and %.2g, and the SPU has no denormals; scale them up, or use machine=host",
			a, b)
	}
	return nil
}

// ReadMatrix reads a matrix, or a vector as one column.
func ReadMatrix(path string) (m gemm.Matrix, vector bool, err error) {
	f, rows, cols, err := openMatrix(path)
	if err != nil {
		return m, false, err
	}
	m, err = loadMatrix(f, rows, cols)
	return m, len(f.Shape) == 1, err
}

func openMatrix(path string) (f *arrays.File, rows, cols int, err error) {
	if f, err = arrays.Open(path); err != nil {
		return nil, 0, 0, err
	}
	if len(f.Shape) != 1 && len(f.Shape) != 2 {
		return nil, 0, 0, fmt.Errorf("%s has %d dimensions; give a matrix or a vector", path, len(f.Shape))
	}
	return f, f.Shape[0], f.Len() / f.Shape[0], nil
}

func loadMatrix(f *arrays.File, rows, cols int) (gemm.Matrix, error) {
	a, err := arrays.Load[float64](f)
	if err != nil {
		return gemm.Matrix{}, err
	}
	return gemm.Matrix{Rows: rows, Cols: cols, Stride: rows, Data: arrays.Transposed(a.Data, cols)}, nil
}

func (p *problem) Save(path string) error {
	return arrays.Write(path, arrays.Array[float64]{Shape: p.shape, Data: arrays.Transposed(p.c.Data, p.m)})
}
