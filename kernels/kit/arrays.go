package kit

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/internal/arrays"
)

// Element lists the types that an array can be loaded as and saved from:
// float64, float32, complex64, int32, uint32, uint16 and uint8.
type Element = arrays.Element

// Real lists the Elements that are not complex.
type Real interface {
	float64 | float32 | int32 | uint32 | uint16 | uint8
}

// An Array is a NumPy .npy file of which only the header has been read, so that a kernel can check the size before
// it loads the elements. It has the fields Path, Shape and DType, and its method Len returns the number of
// elements. It does not need to be closed.
type Array = arrays.File

// OpenArray reads the header of a .npy file of any shape.
func OpenArray(path string) (*Array, error) { return arrays.Open(path) }

// OpenVector is OpenArray for a file that must be a single row or column.
func OpenVector(path string) (*Array, error) {
	a, err := arrays.Open(path)
	if err != nil {
		return nil, err
	}
	isVector := a.Len() == 1 || slices.Contains(a.Shape, a.Len()) // a scalar, or one axis has all the elements
	if !isVector {
		return nil, fmt.Errorf("%s has the shape %v; give a vector: save one row, or flatten it", path, a.Shape)
	}
	return a, nil
}

// OpenMatrix is OpenArray for a file that must be a matrix or a vector. It also returns the size of the matrix. A
// vector counts as one column.
func OpenMatrix(path string) (a *Array, rows, cols int, err error) {
	a, err = arrays.Open(path)
	if err != nil {
		return nil, 0, 0, err
	}
	if len(a.Shape) != 1 && len(a.Shape) != 2 {
		return nil, 0, 0, fmt.Errorf("%s has %d dimensions; give a matrix or a vector", path, len(a.Shape))
	}
	rows = a.Shape[0]
	return a, rows, a.Len() / rows, nil
}

// Load reads an array's elements, with the last index varying fastest. It converts from any numeric dtype, but
// refuses to round an integer, to drop a fraction or an imaginary part, and to overflow.
func Load[T Element](a *Array) ([]T, error) {
	loaded, err := arrays.Load[T](a)
	return loaded.Data, err
}

// LoadFinite is like Load, but returns an error for a NaN or an infinity, which the SPU's single precision cannot
// represent.
func LoadFinite[T Element](a *Array) ([]T, error) {
	loaded, err := arrays.LoadFinite[T](a)
	return loaded.Data, err
}

// CheckArrayName returns an error if Save could not write path, or if path has the extension of another format. It
// accepts "", which means that no output is wanted.
func CheckArrayName(path string) error { return arrays.CheckName(path) }

// Save writes elements as a .npy file with the given shape. It never leaves a partly written file.
func Save[T Element](path string, elements []T, shape ...int) error {
	return arrays.Write(path, arrays.Array[T]{Shape: shape, Data: elements})
}

// Transposed returns the transpose of a row-major matrix that has the given number of columns. Equivalently, it
// converts the matrix to column-major order. matrix must not be empty.
func Transposed[T Element](matrix []T, columns int) []T { return arrays.Transposed(matrix, columns) }
