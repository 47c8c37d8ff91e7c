package libc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// An errno is an error number as Linux on the PPE defines it, whatever the host is.
type errno uint32

const (
	noError       errno = 0
	noFile        errno = 2  // ENOENT
	ioError       errno = 5  // EIO
	badDescriptor errno = 9  // EBADF
	denied        errno = 13 // EACCES
	exists        errno = 17 // EEXIST
	invalid       errno = 22 // EINVAL
	tooManyFiles  errno = 24 // EMFILE
	illegalSeek   errno = 29 // ESPIPE

	// unexplained stands for an error that did not come from the host's operating system, such as a refusal
	// by an os.Root. Its number is that of EOPNOTSUPP. It must differ from those above, because useFolder tests for it.
	unexplained errno = 95
)

var errnoTexts = map[errno]string{
	noError:       "Success",
	noFile:        "No such file or directory",
	ioError:       "Input/output error",
	badDescriptor: "Bad file descriptor",
	denied:        "Permission denied",
	exists:        "File exists",
	invalid:       "Invalid argument",
	tooManyFiles:  "Too many open files",
	illegalSeek:   "Illegal seek",
}

// String returns the text that perror prints.
func (e errno) String() string { return cmp.Or(errnoTexts[e], fmt.Sprintf("Error %d", uint32(e))) }

// succeeded reports whether err is nil. If it is not, succeeded sets the call's errno to match.
func (c *call) succeeded(err error) bool {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return true
	case errors.Is(err, fs.ErrNotExist):
		c.errno = noFile
	case errors.Is(err, fs.ErrExist):
		c.errno = exists
	case errors.Is(err, fs.ErrPermission):
		c.errno = denied
	case errors.Is(err, syscall.EBADF):
		c.errno = badDescriptor
	case errors.Is(err, syscall.EINVAL):
		c.errno = invalid
	case fromSystem:
		c.errno = ioError
	default:
		c.errno = unexplained
	}
	return false
}

// status converts an error to a C function's result: 0 for nil, and otherwise eof with errno set.
func (c *call) status(err error) int {
	if c.succeeded(err) {
		return 0
	}
	return eof
}
