package bic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/cellbench/cellbench/internal/files"
)

// An output is one of a set of files that saveAll writes together.
type output struct {
	path string
	fill func(io.Writer) error // writes the contents; a failed write need not be checked, as saveAll reports it
}

// saveAll writes all the outputs or none, so that a folder never mixes two runs' results. It writes each file under
// a hidden name, and renames the files once all are complete; only a failure among those renames can leave some
// outputs in place. It creates any missing folders. A file that it replaces keeps its mode.
func saveAll(ctx context.Context, outputs []output) (err error) {
	var folders folderMaker
	prefix := files.TempName()
	folder := func(i int) string { return filepath.Dir(outputs[i].path) }
	hidden := func(i int) string {
		return filepath.Join(folder(i), prefix+strconv.Itoa(i))
	}
	defer func() {
		if err != nil {
			for i := range outputs {
				os.Remove(hidden(i)) // fails for a file that was never made
			}
			folders.remove()
		}
	}()
	err = forEach(ctx, "writing", len(outputs), func(i int) error {
		if err := folders.create(folder(i)); err != nil {
			return err
		}
		return outputs[i].writeAs(hidden(i))
	})
	if err != nil {
		return err
	}
	for i, o := range outputs {
		if err := os.Rename(hidden(i), o.path); err != nil {
			return files.PathError("write", o.path, err)
		}
	}
	return nil
}

// writeAs writes the output's contents to a new file with the given name, which the caller will rename to o.path.
// It refuses an o.path that is read-only or not a regular file.
func (o output) writeAs(name string) error {
	old, err := os.Stat(o.path)
	switch {
	case errors.Is(err, fs.ErrNotExist): // nothing to replace, and old is nil
	case err != nil:
		return files.PathError("write", o.path, err)
	case !old.Mode().IsRegular() || files.IsReadOnly(old):
		return fmt.Errorf("%s is in the way, and is read-only or not a file: name another output", o.path)
	}
	return files.WriteTemp(name, o.path, old, o.fill)
}

// A folderMaker creates folders and remembers them, so that a failed save can remove them again.
type folderMaker struct {
	mu      sync.Mutex // guards created
	created []string   // each folder comes after its parent
}

// create makes a folder, and any parents that it lacks. It may be called concurrently.
func (m *folderMaker) create(dir string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The folders are noted first, since MkdirAll may make some and then fail.
	m.created = append(m.created, files.MissingFolders(dir)...)
	err := os.MkdirAll(dir, 0o777)
	return files.PathError("create the folder", dir, err)
}

// remove deletes the created folders that are empty. Every call of create must have returned.
func (m *folderMaker) remove() {
	for _, dir := range slices.Backward(m.created) {
		os.Remove(dir) // fails for a folder that is not empty
	}
}
