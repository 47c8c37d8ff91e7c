// Package files reads users' files within a size limit, and writes outputs
// whole or not at all. Its errors are single lines that name the file.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cellbench/cellbench/internal/bytesize"
)

// MaxText is the size in bytes of the largest file that ReadText takes. The value is a choice: it leaves room for
// any real input, but refuses a huge file or an endless pipe before it fills the memory.
const MaxText = 64 * bytesize.MiB

// Open opens a file or pipe for reading, and returns its size in bytes. The size of a pipe means nothing.
func Open(path string) (f *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, PathError("read", path, err)
	}
	if info.IsDir() {
		return nil, 0, folderError(path)
	}
	f, err = os.Open(path)
	return f, info.Size(), PathError("read", path, err)
}

// Read returns the contents of a file or pipe of at most limit bytes. An error gives the limit in whole MiB.
func Read(path string, limit int64) ([]byte, error) {
	f, size, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	errTooLarge := fmt.Errorf("%s is over the limit of %d MiB for this kind of file", path, limit/bytesize.MiB)
	if size > limit {
		return nil, errTooLarge
	}
	// A pipe has no size, so read one byte more than the limit to detect an input that is too long.
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead)) // with less to spare, ReadFrom would grow the buffer
	n, err := buf.ReadFrom(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, PathError("read", path, err)
	}
	if n > limit {
		return nil, errTooLarge
	}
	return buf.Bytes(), nil
}

// ReadText returns the text of a UTF-8 file, or of a UTF-16 file that starts
// with a byte order mark, without the mark. Every line end becomes \n.
func ReadText(path string) (string, error) {
	data, err := Read(path, MaxText)
	if err != nil {
		return "", err
	}
	return Text(data), nil
}

// Text decodes the contents of a file as ReadText does.
func Text(data []byte) string {
	// Decoding cannot fail: invalid UTF-16 is replaced, and invalid UTF-8 is passed on as it is.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return lineEnds.Replace(string(text))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Extension returns the extension of path, with its dot, in lower case.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// folderError returns the error for a path that should name a file, but names a folder.
func folderError(path string) error { return fmt.Errorf("%s is a folder: name a file", path) }

// PathError rewords err, an error from the operating system, as "cannot VERB PATH: CAUSE". It drops the system call and
// the path that err mentions, which may be that of a temporary file. It returns nil if err is nil.
func PathError(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	cause := errors.Unwrap(err)
	if cause == nil {
		cause = err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, cause)
}
