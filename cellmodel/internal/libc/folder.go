package libc

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
)

// This file holds every function that uses a file name from the program. They all go through an os.Root, which
// refuses any name that leads out of the program's folder, whether by "..", an absolute path or a symbolic link.

// inFolder is useFolder for a call whose first argument is its only file name.
func (c *call) inFolder(act func(folder *os.Root, name string) error) int {
	name := c.textArg(0)
	return c.useFolder(quote(name), func(folder *os.Root) error { return act(folder, name) })
}

// quote returns a file name as a warning shows it, cut short if it is very long.
func quote(name string) string { return fmt.Sprintf("%.200q", name) }

// useFolder calls act with the program's folder, and returns 0, or eof on failure. If there is no folder or a name is
// refused, it also sets the call's Warning, in which names describes the files.
func (c *call) useFolder(names string, act func(folder *os.Root) error) int {
	if c.fault != nil {
		return eof
	}
	if c.system.folder == nil {
		c.errno = denied
		c.Warning = fmt.Errorf("%s is refused: %w", names, ErrNoFolder)
		return eof
	}
	err := act(c.system.folder)
	result := c.status(err)
	if c.errno == unexplained {
		c.errno = denied
		c.Warning = fmt.Errorf("%s is refused: only plain files inside the folder can be reached", names)
	}
	return result
}

// errNotPlain is the error for opening anything but a regular file, such as a device or a pipe.
var errNotPlain = errors.New("not a plain file")

// open opens the file named by the first argument, with the flags of os.OpenFile. It returns a descriptor, or eof.
func (c *call) open(flags int) int {
	descriptor := slices.Index(c.streams[:], nil)
	if descriptor < 0 {
		c.errno = tooManyFiles
		return eof
	}
	return c.openAs(descriptor, flags)
}

// openAs is like open, but uses the given descriptor, which must be free.
func (c *call) openAs(descriptor, flags int) int {
	result := c.inFolder(func(folder *os.Root, name string) error {
		info, err := folder.Stat(name)
		if err == nil && !info.Mode().IsRegular() {
			return errNotPlain
		}
		isNew := err != nil && flags&os.O_CREATE != 0
		if isNew {
			err = c.useDisk(entrySize)
			if err != nil {
				return err
			}
		}
		file, err := folder.OpenFile(name, flags, 0o666)
		if err == nil {
			c.streams[descriptor] = &stream{reader: file, file: file}
		}
		return err
	})
	if result == eof {
		return eof
	}
	return descriptor
}

// remove serves remove(name).
func (c *call) remove() int { return c.inFolder((*os.Root).Remove) }

// rename serves rename(from, to).
func (c *call) rename() int {
	from, to := c.textArg(0), c.textArg(1)
	names := quote(from) + " to " + quote(to) // either may be the one that is refused
	return c.useFolder(names, func(folder *os.Root) error { return folder.Rename(from, to) })
}

// mkdir serves mkdir(name, mode), and ignores the mode.
func (c *call) mkdir() int {
	return c.inFolder(func(folder *os.Root, name string) error {
		_, err := folder.Lstat(name)
		isNew := err != nil
		if isNew {
			err = c.useDisk(entrySize)
			if err != nil {
				return err
			}
		}
		return folder.Mkdir(name, 0o777)
	})
}

// rmdir serves rmdir(name).
func (c *call) rmdir() int { return c.removeIf(os.FileInfo.IsDir) }

// unlink serves unlink(name).
func (c *call) unlink() int {
	return c.removeIf(func(info os.FileInfo) bool { return !info.IsDir() })
}

// removeIf removes the file or folder that the first argument names, if it is of the right kind.
func (c *call) removeIf(isRightKind func(os.FileInfo) bool) int {
	return c.inFolder(func(folder *os.Root, name string) error {
		info, err := folder.Lstat(name)
		if err == nil && !isRightKind(info) {
			return syscall.EPERM
		}
		return folder.Remove(name)
	})
}

// access serves access(name, mode). It ignores the mode, and tests only whether the file exists.
func (c *call) access() int {
	return c.inFolder(func(folder *os.Root, name string) error {
		_, err := folder.Stat(name)
		return err
	})
}

// stat serves stat(name, &status).
func (c *call) stat() int {
	return c.inFolder(func(folder *os.Root, name string) error {
		info, err := folder.Stat(name)
		if err == nil {
			c.putStat(info)
		}
		return err
	})
}
