// Package arrays reads and writes NumPy's .npy files.
//
// Reading converts from any numeric dtype, byte order and layout. It may round
// to a narrower float, but refuses a conversion that changes a value's meaning.
package arrays

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/internal/files"
)

// MaxBytes is the size of the largest array, both on disk and in memory.
const MaxBytes = 4 << 30

// Element lists the types that kernels compute in.
type Element interface {
	float64 | float32 | complex64 | int32 | uint32 | uint16 | uint8
}

// An Array holds its elements in C order: the last index varies fastest.
type Array[T Element] struct {
	Shape []int
	Data  []T
}

// Read reads a .npy file and converts its elements to T. NaN and infinity pass
// into floating-point types; see CheckFinite.
func Read[T Element](path string) (Array[T], error) {
	a, _, err := ReadTyped[T](path)
	return a, err
}

// ReadTyped is Read that also returns NumPy's name for the file's dtype, such
// as "uint8", for a kernel whose output keeps the type of its input.
func ReadTyped[T Element](path string) (a Array[T], dtype string, err error) {
	r, size, err := open(path)
	if err != nil {
		return a, "", err
	}
	defer r.Close()
	a, from, err := decode[T](r, size)
	if err != nil {
		return Array[T]{}, "", fmt.Errorf("%s: %w", path, err)
	}
	return a, from.String(), nil
}

// open streams a regular file, and buffers a pipe to learn its size.
func open(path string) (io.ReadCloser, int64, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		f, err := os.Open(path)
		return f, info.Size(), err
	}
	data, err := files.Read(path, MaxBytes)
	return io.NopCloser(bytes.NewReader(data)), int64(len(data)), err
}

// decode reads a file of the given size in bytes.
func decode[T Element](r io.Reader, size int64) (a Array[T], from dtype, err error) {
	h, err := readHeader(r)
	if err != nil {
		return a, from, err
	}
	from, to := h.dtype, dtypeOf[T]()
	if from.kind == 'c' && to.kind != 'c' {
		return a, from, fmt.Errorf("the array is %v, and %v is needed: save its real part or its magnitude", from, to)
	}
	count := 1
	for _, n := range h.shape {
		if n == 0 {
			return a, from, fmt.Errorf("the array is empty: its shape is %s", tuple(h.shape))
		}
		if n > MaxBytes/max(from.size, to.size)/count {
			return a, from, fmt.Errorf("an array of shape %s is over the limit of %d GiB", tuple(h.shape), MaxBytes>>30)
		}
		count *= n
	}
	if want, have := int64(count*from.size), size-h.length; want > have {
		return a, from, fmt.Errorf("the file is cut short: %v of shape %s takes %d bytes, and it holds %d", from, tuple(h.shape), want, have)
	}
	a = Array[T]{Shape: h.shape, Data: make([]T, count)}
	if from == to {
		_, err = io.ReadFull(r, rawBytes(a.Data))
	} else {
		err = convert(a.Data, r, h)
	}
	if err == nil && h.fortran && len(h.shape) > 1 {
		a.Data = fromFortran(a.Data, h.shape)
	}
	return a, from, err
}

// Write saves a as a .npy file, whole or not at all.
func Write[T Element](path string, a Array[T]) error {
	count := 1
	for _, n := range a.Shape {
		count *= n
	}
	if count != len(a.Data) {
		return fmt.Errorf("cannot write %s: %d elements do not make the shape %s", path, len(a.Data), tuple(a.Shape))
	}
	return files.Write(path, func(w io.Writer) error {
		w.Write(formatHeader(dtypeOf[T](), a.Shape))
		_, err := w.Write(rawBytes(a.Data))
		return err
	})
}

// CheckFinite returns an error that names the first NaN or infinity, if any.
func (a Array[T]) CheckFinite() error {
	for i, v := range a.Data {
		if v-v != 0 {
			return fmt.Errorf("element %s is %v: replace NaN and infinity, for example with numpy.nan_to_num", position(i, a.Shape, false), v)
		}
	}
	return nil
}

// position writes the index of the i-th element in storage, as "[2, 0]".
func position(i int, shape []int, fortran bool) string {
	index := make([]int, len(shape))
	axes := slices.Backward(shape)
	if fortran {
		axes = slices.All(shape)
	}
	for axis, n := range axes {
		index[axis], i = i%n, i/n
	}
	return "[" + join(index) + "]"
}

// rawBytes views data as bytes, which are little-endian on every supported host.
func rawBytes[T Element](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*dtypeOf[T]().size)
}
