package x86

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// mapPages returns size bytes of zeroed, writable pages, outside Go's heap.
func mapPages(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT,
		windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	// The pages are not Go's, so their address is safe as a pointer. Vet would object to a plain conversion.
	first := *(**byte)(unsafe.Pointer(&address))
	return unsafe.Slice(first, size), nil
}

// unmapPages undoes mapPages. It runs as a cleanup, which has nobody to report an error to.
func unmapPages(pages []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&pages[0])), 0, windows.MEM_RELEASE)
}

// protect gives pages one permission, and takes away the other.
func protect(pages []byte, p permission) error {
	var before uint32 // unused, but Windows insists on somewhere to put the old permission
	access := uint32(windows.PAGE_READWRITE)
	if p == executable {
		access = windows.PAGE_EXECUTE_READ
	}
	return windows.VirtualProtect(uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)), access, &before)
}
