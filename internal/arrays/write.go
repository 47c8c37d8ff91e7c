package arrays

import (
	"fmt"
	"io"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/files"
)

// Write saves a as a .npy file. If it fails, any existing file is left as it was.
func Write[T Element](path string, a Array[T]) error {
	if count(a.Shape) != len(a.Data) {
		return fmt.Errorf("cannot write %s: %d elements do not make the shape %s", path, len(a.Data), tuple(a.Shape))
	}
	return write(path, dtypeOf[T](), a.Shape, alias.Bytes(a.Data))
}

// write saves raw, which holds little-endian elements of type d, as a .npy file.
func write(path string, d dtype, shape []int, raw []byte) error {
	return files.Write(path, func(w io.Writer) error {
		header := formatHeader(d, shape)
		if _, err := w.Write(header); err != nil {
			return err
		}
		_, err := w.Write(raw)
		return err
	})
}
