//go:build openblas

// Kernel: gemm
// Install: libopenblas-dev from Debian, or openblas from conda-forge

package main

/*
#cgo pkg-config: openblas
#include <cblas.h>

// product sets the m×n matrix c to a times b, or to a's transpose times b if trans is set. All are column-major.
static void product(int calls, int trans, int m, int n, int k, double *a, double *b, double *c) {
	enum CBLAS_TRANSPOSE op = trans ? CblasTrans : CblasNoTrans;
	int rows = trans ? k : m; // of a, as it is stored
	int cols = trans ? m : k;
	while (calls--) {
		if (n == 1)
			cblas_dgemv(CblasColMajor, op, rows, cols, 1, a, rows, b, 1, 0, c, 1);
		else
			cblas_dgemm(CblasColMajor, op, CblasNoTrans, m, n, k, 1, a, rows, b, k, 0, c, m);
	}
}
*/
import "C"

import (
	"fmt"
	"time"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/gemm"
)

func init() {
	cases := []duel.Case{
		gemmCase("atb", 100, 100, 19500),
		gemmCase("ab", 19500, 100, 100),
		gemmCase("atx", 59, 1, 19500),
	}
	for i := range cases {
		cases[i].Paper = true
	}
	sizes := [][3]int{ // m, n and k
		{4, 4, 4}, {13, 7, 9}, {32, 32, 32}, {101, 67, 131}, {256, 256, 256}, {1024, 1024, 1024},
		{2000, 3, 2000}, {3, 2000, 2000}, {2000, 2000, 8},
	}
	for _, s := range sizes {
		cases = append(cases, gemmCase("atb", s[0], s[1], s[2]), gemmCase("ab", s[0], s[1], s[2]))
	}
	cases = append(cases,
		gemmCase("atb", 100, 100, 195000), gemmCase("ab", 195000, 100, 100), gemmCase("atx", 59, 1, 195000),
		gemmCase("atx", 7, 1, 33), gemmCase("atx", 1000, 1, 1000), gemmCase("atx", 19500, 1, 59),
		gemmCase("atx", 217, 1, 3), gemmCase("atx", 217, 1, 4), gemmCase("atx", 217, 1, 8),
		gemmCase("atx", 217, 1, 2), gemmCase("ax", 217, 1, 2), gemmCase("atx", 1, 1, 1), gemmCase("ax", 3, 1, 3),
		gemmCase("atb", 150, 150, 2), gemmCase("ab", 150, 150, 1), gemmCase("ab", 2, 217, 2),
		gemmCase("ax", 33, 1, 7), gemmCase("ax", 1000, 1, 1000), gemmCase("ax", 19500, 1, 59))
	peers.Add(duel.Peer{
		Kernel:  "gemm",
		Version: C.GoString(C.openblas_get_config()),
		Linger:  120 * time.Millisecond,
		Cases:   cases,
	})
	const elemBytes = 8 // the size of a float64
	registerLimit("gemm", elemBytes, cases)
}

// gemmCase returns the case for a matrix product with an m×n result and an inner dimension of k. product is "ab" for AB
// or "atb" for AᵀB, or "ax" or "atx" if B is a vector.
func gemmCase(product string, m, n, k int) duel.Case {
	setup := func(threads int) duel.Pair {
		C.openblas_set_num_threads(C.int(threads))
		a := duel.Matrix(m, k, 1)
		b := duel.Matrix(k, n, 2)
		ours := duel.Matrix(m, n, 3)
		theirs := duel.Matrix(m, n, 4)
		mul := gemm.Mul
		trans := C.int(0)
		if product == "atb" || product == "atx" {
			mul = gemm.MulTrans
			trans = 1
			a = gemm.Matrix{Rows: k, Cols: m, Stride: k, Data: a.Data}
		}
		return duel.Pair{
			Ours: func(calls int) {
				for range calls {
					mul(ours, a, b, threads)
				}
			},
			Theirs: func(calls int) {
				C.product(C.int(calls), trans, C.int(m), C.int(n), C.int(k),
					(*C.double)(&a.Data[0]), (*C.double)(&b.Data[0]), (*C.double)(&theirs.Data[0]))
			},
			Check: func() error {
				const errorPerTerm = 1e-14
				return duel.Agree(ours.Data, theirs.Data, errorPerTerm*float64(k))
			},
		}
	}
	return duel.Case{
		Name:  fmt.Sprintf("case=%s/m=%d/n=%d/k=%d", product, m, n, k),
		Flops: 2 * float64(m*n*k),
		Setup: setup,
	}
}
