//go:build unix

package x86

import "golang.org/x/sys/unix"

// mapPages returns size bytes of zeroed, writable pages, outside Go's heap.
func mapPages(size int) ([]byte, error) {
	const noFile = -1
	return unix.Mmap(noFile, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// unmapPages undoes mapPages. It runs as a cleanup, which has nobody to report an error to.
func unmapPages(pages []byte) { _ = unix.Munmap(pages) }

// protect gives pages one permission, and takes away the other.
func protect(pages []byte, p permission) error {
	if p == executable {
		return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC)
	}
	return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE)
}
