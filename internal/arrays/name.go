package arrays

import (
	"fmt"
	"path/filepath"

	"github.com/cellbench/cellbench/internal/files"
)

// IsArray reports whether path ends in .npy.
func IsArray(path string) bool { return files.Extension(path) == ".npy" }

// CheckName returns an error if path cannot be written, or if it has an extension other than .npy. Call it before a
// long computation. An empty path means that no output is wanted, and is accepted.
func CheckName(path string) error {
	switch {
	case path == "":
		return nil
	case filepath.Ext(path) != "" && !IsArray(path):
		return fmt.Errorf("%s: this output is a NumPy array; end its name in .npy", path)
	}
	return files.CheckWritable(path)
}
