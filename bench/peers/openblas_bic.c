//go:build lapack

// No library has this classifier, so these are its two steps on OpenBLAS and LAPACK,
// by the same algebra as package bic's. All matrices are column-major.

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

// bic_train fits a subspace to n differences of faces. pairs holds the two faces' indices for each difference.
// The eigenvalues and the kept vectors come out smallest first.
void bic_train(long pixels, float *faces, int n, int *pairs, int kept, double *mean, double *values, double *basis) {
	double *x = malloc(pixels * n * sizeof *x), *gram = malloc(sizeof *gram * n * n);
	memset(mean, 0, pixels * sizeof *mean);
	for (long j = 0; j < n; j++) {
		float *a = faces + pairs[2 * j] * pixels, *b = faces + pairs[2 * j + 1] * pixels;
		for (long k = 0; k < pixels; k++) {
			x[j * pixels + k] = (double)a[k] - b[k];
			mean[k] += x[j * pixels + k];
		}
	}
	cblas_dscal(pixels, 1.0 / n, mean, 1);
	for (long j = 0; j < n; j++)
		for (long k = 0; k < pixels; k++)
			x[j * pixels + k] -= mean[k];
	cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, n, pixels, 1, x, pixels, 0, gram, n);
	LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', n, gram, n, values);
	cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, pixels, kept, n, 1, x, pixels, gram + (n - kept) * n, n,
		0, basis, pixels);
	for (long j = 0; j < kept; j++) {
		double *v = basis + j * pixels;
		cblas_dscal(pixels, 1 / __builtin_sqrt(cblas_ddot(pixels, v, 1, v, 1)), v, 1);
	}
	free(x);
	free(gram);
}

// bic_project scores the difference of faces i and j, for each j <= i, in two subspaces.
// For each subspace, axes holds the kept eigenvectors and then the mean, and weights holds
// the inverses of the kept eigenvalues and then the inverse of the residual variance.
void bic_project(long pixels, float *faces, long n, int kept, double *axes, double *weights, double *ml, double *map) {
	long each = kept + 1;
	double *x = malloc(pixels * n * sizeof *x), *inner = malloc(n * n * sizeof *x);
	double *projected = malloc(2 * each * n * sizeof *x), means[2][each];
	for (long k = 0; k < pixels * n; k++)
		x[k] = faces[k];
	cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, n, pixels, 1, x, pixels, 0, inner, n);
	cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, 2 * each, n, pixels, 1, axes, pixels, x, pixels,
		0, projected, 2 * each);
	for (int s = 0; s < 2; s++) {
		double *own = axes + s * each * pixels;
		cblas_dgemv(CblasColMajor, CblasTrans, pixels, each, 1, own, pixels, own + kept * pixels, 1, 0, means[s], 1);
	}
	for (long i = 0; i < n; i++)
		for (long j = 0; j <= i; j++) {
			double apart = inner[i * n + i] + inner[j * n + j] - 2 * inner[i * n + j], score[2];
			for (int s = 0; s < 2; s++) {
				double *a = projected + (2 * i + s) * each, *b = projected + (2 * j + s) * each;
				double *w = weights + s * each, within = 0, explained = 0;
				#pragma omp simd reduction(+:within, explained)
				for (int k = 0; k < kept; k++) {
					double y = a[k] - b[k] - means[s][k];
					within += y * y * w[k];
					explained += y * y;
				}
				score[s] = within + (apart - 2 * (a[kept] - b[kept]) + means[s][kept] - explained) * w[kept];
			}
			ml[i * n + j] = ml[j * n + i] = score[0];
			map[i * n + j] = map[j * n + i] = score[0] + score[1];
		}
	free(x);
	free(inner);
	free(projected);
}
