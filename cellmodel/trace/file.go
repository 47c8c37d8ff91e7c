package trace

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
)

// Files lists the files that [Timeline.Save] writes for a path: the path itself, and for Paraver also its .pcf and
// .row files, in that order. It returns an error if the path's extension names no format.
func Files(path string) ([]string, error) {
	base := strings.TrimSuffix(path, filepath.Ext(path))
	switch files.Extension(path) {
	case ".json":
		return []string{path}, nil
	case ".prv":
		return []string{path, base + ".pcf", base + ".row"}, nil
	}
	return nil, fmt.Errorf("%q names no timeline format; end it in .json for Perfetto and Chrome, or .prv for Paraver",
		path)
}

// Save writes the timeline in the format that the path's extension names: .json, or .prv
// with a .pcf and a .row beside it. No existing file is replaced until all are written.
func (t *Timeline) Save(path string) error {
	paths, err := Files(path)
	if err != nil {
		return err
	}
	isChrome := len(paths) == 1 // Paraver has three files
	if isChrome {
		return files.Write(path, t.WriteJSON)
	}
	// files.Write replaces its file only after its callback has succeeded. The calls nest, and WriteParaver flushes all
	// three writers, so a failure in filling any file leaves all three as they were.
	pcfPath, rowPath := paths[1], paths[2]
	return files.Write(rowPath, func(rowFile io.Writer) error {
		return files.Write(pcfPath, func(pcf io.Writer) error {
			return files.Write(path, func(prv io.Writer) error { return t.WriteParaver(prv, pcf, rowFile) })
		})
	})
}
