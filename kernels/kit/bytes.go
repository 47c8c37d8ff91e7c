package kit

import "github.com/cellbench/cellbench/internal/files"

// SaveBytes writes data to a file. If it fails, a regular file stays as it was; see [files.Write].
func SaveBytes(path string, data []byte) error { return files.WriteBytes(path, data) }
