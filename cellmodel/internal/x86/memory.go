package x86

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/cellbench/cellbench/internal/round"
)

// A Memory is a mapping that holds code and its data. No page of it is ever
// writable and executable at once. It is for one goroutine at a time, and is
// unmapped when it becomes unreachable.
type Memory struct {
	// Data starts as zeros, on a page boundary. It must hold no Go pointers,
	// and lasts only as long as the Memory.
	Data []byte
	code []byte
}

// A permission is what may be done with a page, besides reading it.
type permission uint8

const (
	writable permission = iota
	executable
)

// NewMemory reserves room for code and data. Pages take no physical memory until they
// are touched. Both sizes must be positive, and codeSize a multiple of the page size.
func NewMemory(codeSize, dataSize int) (*Memory, error) {
	all, err := mapPages(codeSize + dataSize)
	if err != nil {
		return nil, err
	}
	m := &Memory{code: all[:codeSize:codeSize], Data: all[codeSize:]}
	runtime.AddCleanup(m, unmapPages, all)
	return m, nil
}

// Base returns the address of the first byte of the code.
func (m *Memory) Base() uintptr { return uintptr(unsafe.Pointer(&m.code[0])) }

// Install copies the assembler's code to its origin. After an error, no code
// in the Memory may be called.
func (m *Memory) Install(a *Assembler) error {
	defer runtime.KeepAlive(m)
	if a.Here() > len(m.code) {
		return fmt.Errorf("x86: code that ends at %d does not fit in %d bytes", a.Here(), len(m.code))
	}
	pageStart := round.AlignDown(a.Origin, os.Getpagesize())
	pages := m.code[pageStart:a.Here()]
	if err := protect(pages, writable); err != nil {
		return err
	}
	copy(m.code[a.Origin:], a.Code)
	return protect(pages, executable)
}

// Call runs the code at an offset, with arg in BX and the address of Data in
// SI, until it returns. The code must preserve SP and BP, use no stack, and
// return soon: the goroutine cannot be preempted meanwhile.
func (m *Memory) Call(offset int, arg unsafe.Pointer) {
	call(&m.code[offset], arg, &m.Data[0])
	runtime.KeepAlive(m)
}
