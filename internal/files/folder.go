package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// CheckFolder returns an error if the folder dir could not be created or written in. Call it before a long computation.
// It leaves everything as it was.
func CheckFolder(dir string) error {
	existing := filepath.Clean(dir) // becomes the nearest part of dir that is already there
	missing := MissingFolders(existing)
	if len(missing) > 0 {
		existing = filepath.Dir(missing[0])
	}
	probe, err := os.MkdirTemp(existing, tempPrefix)
	if err != nil {
		return PathError("write in", dir, err)
	}
	return os.Remove(probe)
}

// MissingFolders returns the folders on the path to dir, including dir, that do not exist. Parents come first.
// dir must be clean, as [filepath.Clean] leaves it.
func MissingFolders(dir string) (missing []string) {
	for dir != filepath.Dir(dir) { // up to the root, or to "."
		_, err := os.Lstat(dir)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
		dir = filepath.Dir(dir)
	}
	slices.Reverse(missing)
	return missing
}
