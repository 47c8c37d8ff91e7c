//go:build openblas

// Kernel: gemm
// Install: libopenblas-dev from Debian, or openblas from conda-forge

package main

/*
#cgo pkg-config: openblas
#include <cblas.h>

// product sets the m×n matrix c to a times b, or to a's transpose times b if trans is set. All are column-major.
// It repeats this calls times, so that all the repeats share one call through cgo.
static void product(int calls, int trans, int m, int n, int k, double *a, double *b, double *c) {
	enum CBLAS_TRANSPOSE op = trans ? CblasTrans : CblasNoTrans;
	int rows = trans ? k : m; // of a, as it is stored
	int cols = trans ? m : k;
	const double alpha = 1, beta = 0; // BLAS adds alpha times the product to beta times c
	while (calls--) {
		if (n == 1)
			cblas_dgemv(CblasColMajor, op, rows, cols, alpha, a, rows, b, 1, beta, c, 1);
		else
			cblas_dgemm(CblasColMajor, op, CblasNoTrans, m, n, k, alpha, a, rows, b, k, beta, c, m);
	}
}
*/
import "C"

import (
	"fmt"

	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// A gemmProblem is a matrix product and its size.
type gemmProblem struct {
	product string // "ab" for AB or "atb" for AᵀB, or "ax" or "atx" if B is a vector
	m, n    int    // the rows and columns of the result
	k       int    // the inner dimension: the terms in each element's sum
}

var (
	// paperProducts are the three products of the thesis that docs/kernels/gemm.md describes.
	paperProducts = []gemmProblem{
		{product: "atb", m: 100, n: 100, k: 19500},
		{product: "ab", m: 19500, n: 100, k: 100},
		{product: "atx", m: 59, n: 1, k: 19500},
	}
	// commonShapes are timed both as AᵀB and as AB.
	commonShapes = []gemmProblem{
		{m: 4, n: 4, k: 4},
		{m: 13, n: 7, k: 9},
		{m: 32, n: 32, k: 32},
		{m: 101, n: 67, k: 131},
		{m: 256, n: 256, k: 256},
		{m: 1024, n: 1024, k: 1024},
		{m: 2000, n: 3, k: 2000},
		{m: 3, n: 2000, k: 2000},
		{m: 2000, n: 2000, k: 8},
	}
	// otherProducts are paperProducts at ten times the size, products with a vector, and very thin products.
	otherProducts = []gemmProblem{
		{product: "atb", m: 100, n: 100, k: 195000},
		{product: "ab", m: 195000, n: 100, k: 100},
		{product: "atx", m: 59, n: 1, k: 195000},
		{product: "atx", m: 7, n: 1, k: 33},
		{product: "atx", m: 1000, n: 1, k: 1000},
		{product: "atx", m: 19500, n: 1, k: 59},
		{product: "atx", m: 217, n: 1, k: 3},
		{product: "atx", m: 217, n: 1, k: 4},
		{product: "atx", m: 217, n: 1, k: 8},
		{product: "atx", m: 217, n: 1, k: 2},
		{product: "ax", m: 217, n: 1, k: 2},
		{product: "atx", m: 1, n: 1, k: 1},
		{product: "ax", m: 3, n: 1, k: 3},
		{product: "atb", m: 150, n: 150, k: 2},
		{product: "ab", m: 150, n: 150, k: 1},
		{product: "ab", m: 2, n: 217, k: 2},
		{product: "ax", m: 33, n: 1, k: 7},
		{product: "ax", m: 1000, n: 1, k: 1000},
		{product: "ax", m: 19500, n: 1, k: 59},
	}
)

func init() {
	var cases []duel.Case
	for _, p := range paperProducts {
		cases = append(cases, gemmCase(p).FromPaper())
	}
	for _, p := range commonShapes {
		for _, product := range []string{"atb", "ab"} {
			p.product = product
			cases = append(cases, gemmCase(p))
		}
	}
	for _, p := range otherProducts {
		cases = append(cases, gemmCase(p))
	}
	peers.Add(duel.Peer{
		Kernel:  "gemm",
		Version: C.GoString(C.openblas_get_config()),
		Linger:  openblasLinger,
		Cases:   cases,
	})
	const elemBytes = 8 // the size of a float64
	registerLimit("gemm", elemBytes, cases)
}

// gemmCase returns the case that computes p on random matrices.
func gemmCase(p gemmProblem) duel.Case {
	setup := func(threads int) duel.Pair {
		C.openblas_set_num_threads(C.int(threads))
		a := duel.Matrix(p.m, p.k, 1)
		b := duel.Matrix(p.k, p.n, 2)
		// The results start out different, so that they agree only if both sides write them.
		ours := duel.Matrix(p.m, p.n, 3)
		theirs := duel.Matrix(p.m, p.n, 4)
		mul := gemm.Mul
		trans := C.int(0)
		if p.product == "atb" || p.product == "atx" {
			mul = gemm.MulTrans
			trans = 1
			// The elements are random, so the same ones can be read as a k×m matrix.
			a = gemm.Matrix{Rows: p.k, Cols: p.m, Stride: p.k, Data: a.Data}
		}
		return duel.Pair{
			Ours: func(calls int) {
				for range calls {
					mul(ours, a, b, threads)
				}
			},
			Theirs: func(calls int) {
				C.product(C.int(calls), trans, C.int(p.m), C.int(p.n), C.int(p.k),
					(*C.double)(&a.Data[0]), (*C.double)(&b.Data[0]), (*C.double)(&theirs.Data[0]))
			},
			Check: func() error {
				const errorPerTerm = 1e-14 // about 45 times float64's epsilon; no term exceeds 1
				return duel.Agree(ours.Data, theirs.Data, errorPerTerm*float64(p.k))
			},
		}
	}
	return duel.Case{
		Name:  fmt.Sprintf("case=%s/m=%d/n=%d/k=%d", p.product, p.m, p.n, p.k),
		Flops: 2 * float64(p.m*p.n*p.k),
		Setup: setup,
	}
}
