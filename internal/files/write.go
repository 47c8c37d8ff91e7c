package files

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/bytesize"
)

// bufferBytes is the size of the buffer that Write gives its caller. Any size works; a larger one makes fewer
// system calls.
const bufferBytes = 64 * bytesize.KiB

// tempPrefix begins the names of this package's temporary files and folders.
const tempPrefix = ".cellbench-"

// Write replaces path with what fill writes. If fill or the disk fails, path
// stays as it was, and an error of fill's own is returned unchanged. The writer
// is buffered, and Write reports its failures even if fill ignores them.
//
// An existing file keeps its mode, and a symbolic link keeps pointing at it.
// A link that points at nothing is itself replaced. Devices and pipes, such as
// /dev/stdout, are written directly, so a failure may leave part of the output there.
func Write(path string, fill func(io.Writer) error) error {
	old, stream, err := inspect(path)
	if err != nil {
		return err
	}
	if !stream {
		return replace(path, old, fill)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return PathError("write", path, err)
	}
	return fillAndClose(path, f, fill)
}

// WriteBytes is like [Write], for contents that are already in memory.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// CheckWritable returns an error if Write could not create or replace path. Call it before a long computation. It
// leaves the path and its folder as they were.
func CheckWritable(path string) error {
	old, stream, err := inspect(path)
	if err != nil || stream { // opening a pipe could block, and closing it would send end-of-file
		return err
	}
	errDryRun := errors.New("only a dry run")
	err = replace(path, old, func(io.Writer) error { return errDryRun })
	if err != errDryRun {
		return err
	}
	return nil
}

// inspect examines the path of an output. old describes the existing file, and is nil if there is none. stream is true
// for a device, a pipe or a descriptor, which must be written directly. A folder or a read-only file is an error.
func inspect(path string) (old fs.FileInfo, stream bool, err error) {
	old, err = os.Stat(path)
	switch {
	case path == "":
		return nil, false, errors.New("the output has no name: give a file name")
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil:
		return nil, false, PathError("write", path, err)
	case old.IsDir():
		return nil, false, folderError(path)
	case !old.Mode().IsRegular() || isDescriptor(path):
		return old, true, nil
	case IsReadOnly(old):
		return nil, false, fmt.Errorf("%s is read-only: name another output", path)
	}
	return old, false, nil
}

// IsReadOnly reports whether a file's mode lets nobody write to it.
func IsReadOnly(info fs.FileInfo) bool {
	const writeBits = 0o222 // for the owner, the group and others
	return info.Mode().Perm()&writeBits == 0
}

// isDescriptor reports whether path names one of the process's open file descriptors. The shell may have redirected the
// descriptor to a regular file, and replacing that file by a rename would disconnect the two.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// replace calls fill on a temporary file in path's folder, and then renames that file to path. old describes the
// existing file, and is nil if there is none.
func replace(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	target := path
	if old != nil {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			return PathError("write", path, err)
		}
		target = resolved
	}
	// filepath.Dir and Join would clean the path, and so change the meaning of ".." after a symbolic link.
	dir, _ := filepath.Split(target)
	temp := dir + TempName()
	defer os.Remove(temp) // after a successful rename, there is nothing to remove
	if err := WriteTemp(temp, path, old, fill); err != nil {
		return err
	}
	err := os.Rename(temp, target)
	return PathError("write", path, err)
}

// TempName returns a random name for a hidden temporary file.
func TempName() string { return tempPrefix + rand.Text() }

// WriteTemp calls fill, as Write does, on a new file temp that is to replace path. The caller must then rename temp, or
// remove it, even after an error. Errors name path, and not temp. old describes the existing file, whose mode temp
// takes, and is nil if there is none.
func WriteTemp(temp, path string, old fs.FileInfo, fill func(io.Writer) error) error {
	mode := fs.FileMode(0o666) // as os.Create uses; the umask narrows it
	if old != nil {
		mode = old.Mode().Perm()
	}
	// os.CreateTemp would ignore the umask and give every output mode 0600.
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrNotExist) {
		return explainNotExist(path, filepath.Dir(temp))
	}
	if err != nil {
		return PathError("write", path, err)
	}
	if err := fillAndClose(path, f, fill); err != nil {
		return err
	}
	if old == nil {
		return nil
	}
	err = os.Chmod(temp, mode) // restore any permissions that the umask took away
	return PathError("write", path, err)
}

// explainNotExist says why making a file in dir failed with [fs.ErrNotExist]. Some
// folders that do exist give that error too, such as /proc.
func explainNotExist(path, dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return fmt.Errorf("cannot write %s: a file cannot be made in %s; choose another folder", path, dir)
	}
	return fmt.Errorf("cannot write %s: create the folder %s first", path, dir)
}

// fillAndClose calls fill with a buffered writer for f, and closes f. If a write failed, it reports that in place of
// fill's error, which is probably the same failure without the name of path.
func fillAndClose(path string, f *os.File, fill func(io.Writer) error) error {
	defer f.Close()
	w := bufio.NewWriterSize(f, bufferBytes)
	fillErr := fill(w)
	if err := w.Flush(); err != nil {
		return PathError("write", path, err)
	}
	if fillErr != nil {
		return fillErr
	}
	return PathError("write", path, f.Close())
}
