package gemm

// A corner is the top left of a matrix: the part of a copy that the assembly has made. The zero value is empty.
type corner struct{ rows, cols int }

// packPortable copies a, or its transpose, into dst as consecutive bands of height rows, each column-major. It
// skips the corner of the result that is already done.
func packPortable(dst []float64, a Matrix, trans bool, height int, done corner) {
	rows, cols := a.Rows, a.Cols // of the result
	down, across := 1, a.Stride  // the steps in a.Data for one row and one column of the result
	if trans {
		rows, cols = cols, rows
		down, across = across, down
	}
	firstRow := 0
	if done.cols == cols { // the corner covers whole rows
		firstRow = done.rows
	}
	for i := firstRow; i < rows; i++ {
		rowInBand := i % height
		bandTop := i - rowInBand
		band := dst[bandTop*cols:]
		to := band[rowInBand:]
		from := a.Data[i*down:]
		firstColumn := 0
		if i < done.rows {
			firstColumn = done.cols
		}
		for j := firstColumn; j < cols; j++ {
			to[j*height] = from[j*across]
		}
	}
}

// transposePortable sets dst to srcᵀ. It skips the corner of src that is already done.
func transposePortable(dst, src *Matrix, done corner) {
	firstColumn := 0
	if done.rows == src.Rows { // the corner covers whole columns
		firstColumn = done.cols
	}
	for j := firstColumn; j < src.Cols; j++ {
		firstRow := 0
		if j < done.cols {
			firstRow = done.rows
		}
		for i := firstRow; i < src.Rows; i++ {
			dst.Data[j+i*dst.Stride] = src.Data[i+j*src.Stride]
		}
	}
}
