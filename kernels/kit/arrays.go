package kit

import (
	"fmt"
	"math"
	"math/rand/v2"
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

// An Array is a NumPy .npy file whose header has been read, so that a kernel can
// refuse its size before paying for its elements. It has the fields Path, Shape
// and DType, and Len counts its elements. It needs no closing.
type Array = arrays.File

// OpenArray reads the header of a .npy file of any shape.
func OpenArray(path string) (*Array, error) { return arrays.Open(path) }

// OpenVector is OpenArray for a file that must be a single row or column.
func OpenVector(path string) (*Array, error) {
	a, err := arrays.Open(path)
	if err != nil {
		return nil, err
	}
	if a.Len() > 1 && !slices.Contains(a.Shape, a.Len()) {
		return nil, fmt.Errorf("%s has the shape %v; give a vector: save one row, or flatten it", path, a.Shape)
	}
	return a, nil
}

// Load reads an array's elements, with the last index varying fastest. It converts
// from any numeric dtype, but refuses to round an integer, to drop a fraction or
// an imaginary part, and to overflow.
func Load[T Element](a *Array) ([]T, error) {
	loaded, err := arrays.Load[T](a)
	return loaded.Data, err
}

// LoadFinite is Load for the SPU's single precision, which has no NaN and no
// infinity. It refuses them.
func LoadFinite[T Element](a *Array) ([]T, error) {
	loaded, err := arrays.LoadFinite[T](a)
	return loaded.Data, err
}

// CheckArrayName refuses a path that Save could not write, or whose extension
// promises another format. It passes "", which is no output.
func CheckArrayName(path string) error { return arrays.CheckName(path) }

// Save writes elements as a .npy file of some shape, whole or not at all.
func Save[T Element](path string, elements []T, shape ...int) error {
	return arrays.Write(path, arrays.Array[T]{Shape: shape, Data: elements})
}

// Transposed returns the transpose of a row-major matrix with a number of columns.
// That is also the same matrix in column-major order.
func Transposed[T Element](matrix []T, columns int) []T { return arrays.Transposed(matrix, columns) }

// Noise makes up n numbers that are uniform from low to high, and depend only on
// the seed. An integer type drops their fractions.
func Noise[T Real](n int, seed uint64, low, high float64) []T {
	const precision = 53 // bits of a float64
	source := rand.NewPCG(seed, 0)
	values := make([]T, n)
	for i := range values {
		bits := int64(source.Uint64() >> (64 - precision)) // signed, which converts faster
		fraction := float64(bits) / (1 << precision)
		values[i] = T(low + fraction*(high-low))
	}
	return values
}

// ComplexNoise is like Noise, for both parts of each number.
func ComplexNoise(n int, seed uint64, low, high float64) []complex64 {
	parts := Noise[float32](2*n, seed, low, high)
	values := make([]complex64, n)
	JoinComplex(values, parts[:n], parts[n:])
	return values
}

// CheckRange refuses single-precision data that the SPU would spoil. The refusal calls
// them what. Peak is their largest magnitude, and reach bounds every value that is
// computed from them. The SPU has no denormals, so tiny data would lose digits.
func CheckRange(what string, peak, reach float64) error {
	const leastPeak = 0x1p-100 // leaves all 24 bits of such a value above the denormals
	switch {
	case reach > math.MaxFloat32:
		return fmt.Errorf("%s could overflow single precision; scale it down", what)
	case peak > 0 && peak < leastPeak:
		return fmt.Errorf("%s could underflow single precision; scale it up", what)
	}
	return nil
}
