package bic

import (
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/kernels/gemm"
)

var spareMemory scratch.Pool[float64]

// A loan is the large matrices that one training or projection works in.
type loan struct{ buffers []*[]float64 }

// matrix adds one to the loan. Its columns have no gaps, and its elements have any values.
func (l *loan) matrix(rows, cols int) gemm.Matrix {
	buffer := spareMemory.Get(rows * cols)
	l.buffers = append(l.buffers, buffer)
	return gemm.Matrix{Rows: rows, Cols: cols, Stride: rows, Data: (*buffer)[:rows*cols]}
}

// end gives the matrices back. They must not be used again.
func (l *loan) end() {
	for _, buffer := range l.buffers {
		spareMemory.Put(buffer)
	}
	l.buffers = nil
}
