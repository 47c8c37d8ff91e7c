// Package arrays reads and writes NumPy's .npy files.
//
// Reading converts from any numeric dtype, byte order and layout. It may round
// a float to a narrower one. It refuses to round an integer, to drop a fraction or
// an imaginary part, to overflow, and to let a whole array underflow.
package arrays

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/files"
)

// maxBytes is the size of the largest array, both on disk and in memory. It is a choice: an array is loaded whole,
// so a higher limit would admit files that exhaust a small computer's memory.
const maxBytes = 4 * bytesize.GiB

// Element lists the types that kernels compute in.
type Element interface {
	float64 | float32 | complex64 | int32 | uint32 | uint16 | uint8
}

// An Array holds its elements in C order: the last index varies fastest.
type Array[T Element] struct {
	Shape []int
	Data  []T
}

// Read reads the .npy file at path and converts its elements to T. It is [Open] followed by [Load].
func Read[T Element](path string) (Array[T], error) {
	f, err := Open(path)
	if err != nil {
		return Array[T]{}, err
	}
	return Load[T](f)
}

// A File is a .npy file of which only the header has been parsed, so that a caller can reject its size before loading
// its elements. A File does not need to be closed.
type File struct {
	Path  string
	Shape []int
	DType string // NumPy's name, such as "uint8"

	header header
	piped  []byte // the contents of a pipe, which cannot be read twice; nil for a regular file
}

// Open reads a file's header. It refuses an array that is empty, larger than 4 GiB or cut short.
func Open(path string) (*File, error) {
	f := &File{Path: path}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // if Stat failed, files.Read reports why
		f.piped, err = files.Read(path, maxBytes)
		if err != nil {
			return nil, err
		}
	}
	err = f.withReader(func(r *io.SectionReader) (err error) {
		f.header, err = inspect(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	f.Shape = f.header.shape
	f.DType = f.header.dtype.String()
	return f, nil
}

// Len returns the number of elements.
func (f *File) Len() int { return count(f.Shape) }

// Load reads the elements of f and converts them to T. NaN and infinity are accepted if T is a floating-point or
// complex type.
func Load[T Element](f *File) (a Array[T], err error) {
	err = f.withReader(func(r *io.SectionReader) (err error) {
		a, err = decode[T](r, f.header)
		return err
	})
	return a, err
}

// withReader calls read with a reader for the whole file, and prefixes any error with the file's path.
func (f *File) withReader(read func(*io.SectionReader) error) error {
	var r *io.SectionReader
	if f.piped != nil {
		r = io.NewSectionReader(bytes.NewReader(f.piped), 0, int64(len(f.piped)))
	} else {
		disk, size, err := files.Open(f.Path)
		if err != nil {
			return err
		}
		defer disk.Close()
		r = io.NewSectionReader(disk, 0, size)
	}
	if err := read(r); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// inspect reads the header, and checks that the array is not empty, is within maxBytes and is all in the file.
func inspect(r *io.SectionReader) (header, error) {
	h, err := readHeader(r)
	if err != nil {
		return h, err
	}
	if slices.Contains(h.shape, 0) {
		return h, fmt.Errorf("the array is empty: its shape is %s", tuple(h.shape))
	}
	if err := checkSize(h.shape, h.dtype); err != nil {
		return h, err
	}
	want := int64(count(h.shape) * h.dtype.size)
	have := r.Size() - h.dataOffset
	if have < want {
		return h, fmt.Errorf("the file is cut short: %v of shape %s takes %d bytes, and it holds %d",
			h.dtype, tuple(h.shape), want, have)
	}
	return h, nil
}

// checkSize returns an error if the array has more than maxBytes. It divides the limit by each dimension, because the
// product of the dimensions could overflow. No dimension may be 0.
func checkSize(shape []int, d dtype) error {
	room := maxBytes / d.size // the most elements that the remaining dimensions may have
	for _, n := range shape {
		room /= n
		if room == 0 {
			return fmt.Errorf("%v of shape %s is over the limit of %d GiB: use a smaller array",
				d, tuple(shape), maxBytes/bytesize.GiB)
		}
	}
	return nil
}

// count returns the number of elements in an array of the given shape.
func count(shape []int) int {
	elements := 1
	for _, n := range shape {
		elements *= n
	}
	return elements
}

// decode reads the elements of file, whose header h has been validated by inspect, and converts them to T in C order.
func decode[T Element](file *io.SectionReader, h header) (a Array[T], err error) {
	from, to := h.dtype, dtypeOf[T]()
	if from.kind == complexKind && to.kind != complexKind {
		return a, fmt.Errorf("the array is %v, and %v is needed: save its real part or its magnitude", from, to)
	}
	if err := checkSize(h.shape, to); err != nil {
		return a, err
	}
	r := io.NewSectionReader(file, h.dataOffset, file.Size()-h.dataOffset)
	a = Array[T]{Shape: h.shape, Data: make([]T, count(h.shape))}
	if from == to {
		_, err = io.ReadFull(r, alias.Bytes(a.Data))
	} else {
		err = convert(a.Data, r, h)
	}
	if err != nil {
		return a, err
	}
	if h.fortran && len(h.shape) > 1 {
		a.Data = fromFortran(a.Data, h.shape)
	}
	return a, nil
}
