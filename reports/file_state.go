package reports

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/files"
)

// maxReportFile is the size of the largest file that stateOf reads, in bytes. A report's files are far smaller.
const maxReportFile = 256 * bytesize.MiB

// A fileState says whether a file in the report's folder belongs to an earlier report or to the user. The
// file's stamp tells which; see stamp.go.
type fileState int

const (
	absent    fileState = iota
	unchanged           // exactly as a report wrote it, so it may be replaced or removed
	unchecked           // written by a version of cellbench that added no checksum, so it may have been edited
	foreign             // created or edited by the user
)

// stateOf returns the state of the named file in dir. A file that cannot be read counts as foreign.
func stateOf(dir, name string) fileState {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	if err != nil || !info.Mode().IsRegular() {
		return foreign
	}
	file, err := files.Read(path, maxReportFile)
	switch {
	case err != nil:
		return foreign
	case matchesStamp(name, file):
		return unchanged
	case lacksChecksum(file):
		return unchecked
	}
	return foreign
}
