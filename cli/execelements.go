package cli

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/runner"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/suggest"
)

// An element describes the type of the values in a file. read returns the file's values, and write takes them, as bytes
// in the Cell's big-endian order.
type element struct {
	size  uint64 // in bytes
	read  func(path string) ([]byte, error)
	write func(path string, data []byte) error // may overwrite data
}

// rawElement is the element of a file of plain bytes.
var rawElement = element{size: 1, read: readBytes, write: files.WriteBytes}

// arrayElements holds the elements of .npy arrays, by the TYPE that names them in --load and --save.
var arrayElements = map[string]element{
	"uint8":     arrayOf[uint8](),
	"uint16":    arrayOf[uint16](),
	"int32":     arrayOf[int32](),
	"uint32":    arrayOf[uint32](),
	"float32":   arrayOf[float32](),
	"float64":   arrayOf[float64](),
	"complex64": arrayOf[complex64](),
}

func readBytes(path string) ([]byte, error) { return files.Read(path, runner.MaxWritten) }

// arrayOf returns the element for a NumPy .npy file whose values are read and written as T.
func arrayOf[T arrays.Element]() element {
	var zero T
	size := binary.Size(zero)
	load := arrays.Load[T]
	// In single precision, the SPU would silently take a NaN or an infinity for a large number, so refuse them.
	switch any(zero).(type) {
	case float32, complex64:
		load = arrays.LoadFinite[T]
	}
	read := func(path string) ([]byte, error) {
		f, err := arrays.Open(path)
		if err != nil {
			return nil, err
		}
		a, err := load(f)
		if err != nil {
			return nil, err
		}
		return arrays.ToBigEndian(a.Data), nil
	}
	return element{size: uint64(size), read: read, write: arrays.WriteBigEndian[T]}
}

// findElement returns the element with the given name, such as "float32". flag is used in the error message.
func findElement(flag, name string) (element, error) {
	name = strings.ToLower(name)
	found, ok := arrayElements[name]
	if !ok {
		known := slices.Sorted(maps.Keys(arrayElements))
		return element{}, fmt.Errorf("%s: there is no type %q; %s", flag, name, suggest.OneOf(name, known))
	}
	return found, nil
}
