package arrays

import "slices"

// Transposed returns the transpose of matrix, which is in C order (row by row) and has the given number of columns. The
// result is also the original matrix in Fortran order (column by column). matrix must not be empty.
func Transposed[T Element](matrix []T, columns int) []T {
	rows := len(matrix) / columns
	return fromFortran(matrix, []int{columns, rows}) // a matrix in C order is its transpose in Fortran order
}

// fromFortran returns a copy of src, whose first index varies fastest, in C order. Fixing all the indices except the
// first and the last selects a plane, and each plane is transposed separately. shape must have at least two dimensions.
func fromFortran[T Element](src []T, shape []int) []T {
	last := len(shape) - 1
	rows, cols := shape[0], shape[last]
	planes := len(src) / (rows * cols)
	dst := make([]T, len(src))
	for srcPlane := range planes {
		// The middle indices are the digits of a plane's number, and C order has those digits in reverse.
		dstPlane := 0
		rest := srcPlane
		for _, n := range shape[1:last] {
			dstPlane = dstPlane*n + rest%n
			rest /= n
		}
		transpose(dst[dstPlane*cols:], src[srcPlane*rows:], rows, cols, planes)
	}
	return dst
}

// transpose copies one column-major plane from src to a row-major plane in dst, in tiles that fit in the cache. Each
// array interleaves the given number of planes: src column by column, and dst row by row.
func transpose[T Element](dst, src []T, rows, cols, planes int) {
	// tile is the elements along a side. Even with elements of 8 bytes, a tile of src and one of dst then take only
	// 16 KiB, half of a typical first-level cache.
	const tile = 32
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

// position formats the indices of the element at offset i in storage order, as in "[2, 0]".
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
