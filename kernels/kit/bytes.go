package kit

import (
	"io"

	"github.com/cellbench/cellbench/internal/files"
)

// SaveBytes writes a file of any kind, whole or not at all.
func SaveBytes(path string, data []byte) error {
	return files.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
