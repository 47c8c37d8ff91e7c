package kit

import "github.com/cellbench/cellbench/internal/files"

// CheckFileName returns an error if [SaveBytes] could not write to path. It accepts "", which means that no output is
// wanted.
func CheckFileName(path string) error {
	if path == "" {
		return nil
	}
	return files.CheckWritable(path)
}

// SaveBytes writes data to a file. If it fails, a regular file stays as it was; see [files.Write].
func SaveBytes(path string, data []byte) error { return files.WriteBytes(path, data) }
