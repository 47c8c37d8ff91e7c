package arrays

import "slices"

// Transposed returns the transpose of a matrix in C order that has the given
// number of columns. That is also the same matrix in Fortran order.
func Transposed[T Element](matrix []T, columns int) []T {
	return fromFortran(matrix, []int{columns, len(matrix) / columns})
}

// fromFortran reorders src, whose first index varies fastest, into C order.
// For each index of the middle axes, it transposes the plane of the outer two.
func fromFortran[T Element](src []T, shape []int) []T {
	last := len(shape) - 1
	rows, cols := shape[0], shape[last]
	planes := len(src) / (rows * cols)
	dst := make([]T, len(src))
	for plane := range planes {
		inC := 0 // the plane's number in C order
		rest := plane
		for _, n := range shape[1:last] {
			inC = inC*n + rest%n
			rest /= n
		}
		transpose(dst[inC*cols:], src[plane*rows:], rows, cols, planes)
	}
	return dst
}

// transpose copies a column-major matrix to a row-major one, in tiles that stay in the cache.
// The matrix is one of several planes, whose columns are interleaved in src and whose rows are in dst.
func transpose[T Element](dst, src []T, rows, cols, planes int) {
	const tile = 32 // elements along a side
	rowStride := planes * cols
	columnStride := planes * rows
	for top := 0; top < rows; top += tile {
		for left := 0; left < cols; left += tile {
			for i := top; i < min(top+tile, rows); i++ {
				for j := left; j < min(left+tile, cols); j++ {
					dst[i*rowStride+j] = src[j*columnStride+i]
				}
			}
		}
	}
}

// position writes the index of the i-th element in storage, as "[2, 0]".
func position(i int, shape []int, fortran bool) string {
	index := make([]int, len(shape))
	fastestFirst := slices.Backward(shape)
	if fortran {
		fastestFirst = slices.All(shape)
	}
	for axis, n := range fastestFirst {
		index[axis] = i % n
		i /= n
	}
	return "[" + join(index) + "]"
}
