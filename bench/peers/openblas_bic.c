//go:build lapack

// No library has this classifier, so these are its two steps on OpenBLAS and LAPACK,
// by the same algebra as package bic's. All matrices are column-major.

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

// The classifier has a subspace for differences within one person, and another for differences between people.
enum { INTRA, EXTRA, SUBSPACES };

// bic_train fits a subspace to n differences of faces. pairs holds the two faces' indices for each difference.
// The eigenvalues and the kept vectors come out smallest first.
void bic_train(long pixels, float *faces, int n, int *pairs, int kept, double *mean, double *values, double *basis) {
	// The columns of x are the differences, less their mean.
	double *x = malloc(pixels * n * sizeof *x);
	memset(mean, 0, pixels * sizeof *mean);
	for (long j = 0; j < n; j++) {
		float *a = faces + pairs[2 * j] * pixels;
		float *b = faces + pairs[2 * j + 1] * pixels;
		for (long k = 0; k < pixels; k++) {
			x[j * pixels + k] = (double)a[k] - b[k];
			mean[k] += x[j * pixels + k];
		}
	}
	cblas_dscal(pixels, 1.0 / n, mean, 1);
	for (long j = 0; j < n; j++)
		for (long k = 0; k < pixels; k++)
			x[j * pixels + k] -= mean[k];

	// The eigenvectors of the small matrix x'x, multiplied by x, are those of the covariance.
	double *gram = malloc(sizeof *gram * n * n);
	cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, n, pixels, 1, x, pixels, 0, gram, n);
	LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', n, gram, n, values); // replaces gram by its eigenvectors
	double *largest = gram + (n - kept) * n;
	cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, pixels, kept, n, 1, x, pixels, largest, n, 0, basis, pixels);
	for (long j = 0; j < kept; j++) {
		double *v = basis + j * pixels;
		double length = __builtin_sqrt(cblas_ddot(pixels, v, 1, v, 1));
		cblas_dscal(pixels, 1 / length, v, 1);
	}
	free(x);
	free(gram);
}

// score returns the Mahalanobis distance from one subspace's mean to the difference of two faces. apart is the squared
// length of that difference. a, b and mean are the projections of the two faces and of the mean on the subspace's axes.
static inline double score(int kept, double apart, double *a, double *b, double *mean, double *weights) {
	double within = 0;    // the distance within the subspace
	double explained = 0; // the squared length of the part that lies in the subspace
	#pragma omp simd reduction(+:within, explained)
	for (int k = 0; k < kept; k++) {
		double y = a[k] - b[k] - mean[k];
		within += y * y * weights[k];
		explained += y * y;
	}
	// The last axis is the mean m. So for the difference d, this is |d|^2 - 2 d.m + |m|^2, which is |d - m|^2.
	double total = apart - 2 * (a[kept] - b[kept]) + mean[kept];
	double residual = total - explained;
	return within + residual * weights[kept];
}

// bic_project scores the difference of faces i and j, for each j <= i, in two subspaces.
// For each subspace, axes holds the kept eigenvectors and then the mean, and weights holds
// the inverses of the kept eigenvalues and then the inverse of the residual variance.
// The results are two symmetric matrices of distances: by maximum likelihood (ml) and maximum a posteriori (map).
void bic_project(long pixels, float *faces, long n, int kept, double *axes, double *weights, double *ml, double *map) {
	long each = kept + 1; // the axes of one subspace
	long all = SUBSPACES * each;
	double *x = malloc(pixels * n * sizeof *x);
	for (long k = 0; k < pixels * n; k++)
		x[k] = faces[k];

	double *inner = malloc(n * n * sizeof *inner); // the inner products of the faces
	cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, n, pixels, 1, x, pixels, 0, inner, n);
	double *projected = malloc(all * n * sizeof *projected); // a column for each face
	cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, all, n, pixels, 1, axes, pixels, x, pixels, 0, projected, all);
	double means[SUBSPACES][each]; // each subspace's mean, projected on its own axes
	for (int s = 0; s < SUBSPACES; s++) {
		double *own = axes + s * each * pixels;
		double *mean = own + kept * pixels;
		cblas_dgemv(CblasColMajor, CblasTrans, pixels, each, 1, own, pixels, mean, 1, 0, means[s], 1);
	}

	for (long i = 0; i < n; i++)
		for (long j = 0; j <= i; j++) {
			double apart = inner[i * n + i] + inner[j * n + j] - 2 * inner[i * n + j];
			double scores[SUBSPACES];
			for (int s = 0; s < SUBSPACES; s++) {
				double *a = projected + i * all + s * each;
				double *b = projected + j * all + s * each;
				scores[s] = score(kept, apart, a, b, means[s], weights + s * each);
			}
			ml[i * n + j] = ml[j * n + i] = scores[INTRA];
			map[i * n + j] = map[j * n + i] = scores[INTRA] + scores[EXTRA];
		}
	free(x);
	free(inner);
	free(projected);
}
