package arrays

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
)

// IsArray reports whether path ends in .npy.
func IsArray(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// CheckName refuses, before a long computation, an output that could not be
// written, or whose extension promises another format. It passes "", which is
// no output.
func CheckName(path string) error {
	switch {
	case path == "":
		return nil
	case filepath.Ext(path) != "" && !IsArray(path):
		return fmt.Errorf("%s: this output is a NumPy array; end its name in .npy", path)
	}
	return files.CheckWritable(path)
}
