package libc

import (
	"io/fs"
	"math"
	"os"
)

// posix holds the functions of stop code 0x2101, by function number. Those with nil are not supported. Arguments are
// numbered from 0, in the order of the C declaration.
var posix = [...]function{
	1:  {"adjtimex", nil},
	2:  {"close", func(c *call) int { return c.close(c.intArg(0)) }},
	3:  {"creat", func(c *call) int { return c.open(os.O_WRONLY | os.O_CREATE | os.O_TRUNC) }},
	4:  {"fstat", (*call).fstat},
	5:  {"ftok", nil},
	6:  {"getpagesize", func(*call) int { return pageSize }},
	7:  {"gettimeofday", (*call).gettimeofday},
	8:  {"kill", nil},
	9:  {"lseek", (*call).lseek},
	10: {"lstat", nil},
	11: {"mmap", nil},
	12: {"mremap", nil},
	13: {"msync", nil},
	14: {"munmap", nil},
	15: {"open", (*call).posixOpen},
	16: {"read", (*call).posixRead},
	17: {"shmat", nil},
	18: {"shmctl", nil},
	19: {"shmdt", nil},
	20: {"shmget", nil},
	21: {"shm_open", nil},
	22: {"shm_unlink", nil},
	23: {"stat", (*call).stat},
	24: {"unlink", (*call).unlink},
	25: {"wait", nil},
	26: {"waitpid", nil},
	27: {"write", (*call).posixWrite},
	28: {"ftruncate", nil},
	29: {"access", (*call).access},
	30: {"dup", nil},
	31: {"time", (*call).time},
	32: {"nanosleep", (*call).nanosleep},
	33: {"chdir", nil},
	34: {"fchdir", nil},
	35: {"mkdir", (*call).mkdir},
	36: {"mknod", nil},
	37: {"rmdir", (*call).rmdir},
	38: {"chmod", nil},
	39: {"fchmod", nil},
	40: {"chown", nil},
	41: {"fchown", nil},
	42: {"lchown", nil},
	43: {"getcwd", nil},
	44: {"link", nil},
	45: {"symlink", nil},
	46: {"readlink", nil},
	47: {"sync", doNothing},
	48: {"fsync", doNothing},
	49: {"fdatasync", doNothing},
	50: {"dup2", nil},
	51: {"lockf", nil},
	52: {"truncate", nil},
	53: {"mkstemp", nil},
	54: {"mktemp", nil},
	55: {"opendir", nil},
	56: {"closedir", nil},
	57: {"readdir", nil},
	58: {"rewinddir", nil},
	59: {"seekdir", nil},
	60: {"telldir", nil},
	61: {"sched_yield", doNothing},
	62: {"umask", nil},
	63: {"utime", nil},
	64: {"utimes", nil},
	65: {"pread", nil},
	66: {"pwrite", nil},
	67: {"readv", nil},
	68: {"writev", nil},
}

// Linux's usual sizes in bytes, which the program is told whatever the host's are.
const (
	pageSize  = 4096 // of a page of memory
	blockSize = 4096 // of a block of a file
)

// openFlags maps the flags of open under Linux on the PPE to those of os.OpenFile.
var openFlags = map[uint32]int{
	0x1:   os.O_WRONLY,
	0x2:   os.O_RDWR,
	0x40:  os.O_CREATE,
	0x80:  os.O_EXCL,
	0x200: os.O_TRUNC,
	0x400: os.O_APPEND,
}

// posixOpen serves open(name, flags). It ignores any flag that is not in openFlags.
func (c *call) posixOpen() int {
	flags := os.O_RDONLY
	for bit, flag := range openFlags {
		if c.arg(1)&bit != 0 {
			flags |= flag
		}
	}
	return c.open(flags)
}

// posixWrite serves write(descriptor, buffer, count).
func (c *call) posixWrite() int {
	buffer, count := c.arg(1), c.arg(2)
	data := c.bytes(buffer, uint64(count))
	return c.write(c.descriptorArg(0), data)
}

// posixRead serves read(descriptor, buffer, count).
func (c *call) posixRead() int {
	buffer, count := c.arg(1), c.arg(2)
	bytesRead := c.readInto(c.descriptorArg(0), buffer, uint64(count))
	if c.errno != noError {
		return eof
	}
	return bytesRead
}

// lseek serves lseek(descriptor, offset, whence).
func (c *call) lseek() int {
	offset, whence := c.intArg(1), c.intArg(2)
	return c.seek(c.descriptorArg(0), offset, whence)
}

// The file types in the st_mode field of a struct stat.
const (
	characterDevice = 0o020000
	directory       = 0o040000
	plainFile       = 0o100000
)

// fstat serves fstat(descriptor, &status). The standard streams appear as character devices.
func (c *call) fstat() int {
	s := c.descriptorArg(0)
	if c.errno != noError {
		return eof
	}
	if s.file == nil {
		const ownerReadsAndWrites = 0o600
		c.putModeAndSize(characterDevice|ownerReadsAndWrites, 0)
		return 0
	}
	info, err := s.file.Stat()
	if err == nil {
		c.putStat(info)
	}
	return c.status(err)
}

// putStat describes a file in the struct stat that the second argument points to.
func (c *call) putStat(info fs.FileInfo) {
	kind := uint32(plainFile)
	if info.IsDir() {
		kind = directory
	}
	mode := kind | uint32(info.Mode().Perm())
	size := uint32(min(info.Size(), math.MaxInt32))
	c.putModeAndSize(mode, size)
}

// putModeAndSize fills the struct stat that the second argument points to. The owners and times are left zero, so
// that a run does not depend on the host.
func (c *call) putModeAndSize(mode, size uint32) {
	// The layout is jsre_stat_t of newlib, the SPU's C library. It has a word for each of dev, ino, mode, nlink, uid,
	// gid, rdev, size, blksize, blocks, atime, mtime and ctime.
	const (
		modeField      = 2
		linksField     = 3
		sizeField      = 7
		blockSizeField = 8
		fields         = 13
	)
	stat := [fields]uint32{modeField: mode, linksField: 1, sizeField: size, blockSizeField: blockSize}
	c.putWords(c.arg(1), stat[:]...)
}
