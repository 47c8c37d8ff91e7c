package bic

import (
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/kernels/gemm"
)

var spareMemory scratch.Pool[float64]

// A workspace holds the large matrices of one training or projection, whose memory comes from a pool.
type workspace struct{ buffers []*[]float64 }

// matrix adds a matrix to the workspace and returns it. The matrix is contiguous, and its elements are not zeroed.
func (w *workspace) matrix(rows, cols int) gemm.Matrix {
	buffer := spareMemory.Get(rows * cols)
	w.buffers = append(w.buffers, buffer)
	return gemm.Matrix{Rows: rows, Cols: cols, Stride: rows, Data: (*buffer)[:rows*cols]}
}

// release returns the matrices' memory to the pool. The matrices must not be used again.
func (w *workspace) release() {
	for _, buffer := range w.buffers {
		spareMemory.Put(buffer)
	}
	w.buffers = nil
}
