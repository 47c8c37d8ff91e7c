// Package libc serves the C library calls of an SPU program. An SPU has no operating system, so on a real Cell it asks
// the PPE, the chip's PowerPC core, to format and parse text, read and write files, and tell the time. This package
// plays the PPE's part. It works on the bytes of the SPU's local store, and knows nothing of modelled cycles.
//
// Under Linux, a program makes a call with a stop instruction whose code names a class of functions. The word after the
// instruction has the function's number in its first byte, and the address of the arguments in the rest. Each argument
// takes a quadword of 16 bytes. The result replaces the first word of the first argument, and errno its last word.
package libc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// The limits of a program. They are choices, not the Cell's: they keep a runaway program from using up the host's
// memory, disk or descriptors.
const (
	MaxOutput   = 64 * bytesize.MiB   // bytes that one SPE prints
	MaxFileData = 1024 * bytesize.MiB // bytes that all the SPEs write to files
	entrySize   = 16 * bytesize.KiB   // bytes of MaxFileData that a new file or folder takes, which allows 65,536
	maxOpen     = 64                  // files of one SPE, its standard streams included
)

// ErrNoFolder is wrapped in the warning that comes when a program names a file but has no folder.
var ErrNoFolder = errors.New("the program has been given no folder")

// A System holds the standard input and the folder that all the SPEs running a program share.
type System struct {
	input   *bufio.Reader
	folder  *os.Root // the only folder that the program may use; nil if there is none
	written int64    // bytes counted towards MaxFileData so far
}

// NewSystem returns a System with a standard input and a folder, either of which may be nil.
func NewSystem(input io.Reader, folder *os.Root) *System {
	if input == nil {
		input = strings.NewReader("")
	}
	return &System{input: bufio.NewReader(input), folder: folder}
}

// A Process is the library's state for one SPE: its open streams and its output.
type Process struct {
	// Output is what the SPE has written to its standard output and standard error.
	Output []byte

	system  *System
	store   []byte                  // the SPE's local store
	changed func(address, size int) // is called after each write to store
	streams [maxOpen]*stream        // by descriptor; nil where none is open
}

// NewProcess returns the Process for an SPE with the given local store, whose size is a power of two. The Process
// calls changed after each write to that store.
func (s *System) NewProcess(store []byte, changed func(address, size int)) *Process {
	p := &Process{system: s, store: store, changed: changed}
	p.streams[stdin] = &stream{reader: s.input}
	p.streams[stdout] = &stream{prints: true}
	p.streams[stderr] = &stream{prints: true}
	return p
}

// Close closes the files that the program has left open.
func (p *Process) Close() error {
	var errs []error
	for _, s := range p.streams {
		if s != nil && s.file != nil {
			errs = append(errs, s.file.Close())
		}
	}
	return errors.Join(errs...)
}

// A Reply holds the effects of a call that the simulator must act on. The program's own result is in the local store.
type Reply struct {
	// Sleep is how long the program asked to wait.
	Sleep time.Duration
	// Warning, if set, says why the program was refused a file.
	Warning error
}

// A call is the state of one library call while it is being served. Its methods report a failure as C does:
// by their result and errno.
type call struct {
	*Process
	Reply
	now   time.Duration // since the start of the run
	args  uint32        // the address of the first argument
	errno errno         // what the program will find in errno; noError until something fails

	// A fault is an error that ends the program, such as a pointer past the end of the local store. This is the first
	// one, or nil. The call runs on to its end after a fault, but changes no more files.
	fault error
}

// A function is a C function that a program can ask for. If it is not supported, serve is nil.
type function struct {
	name  string
	serve func(*call) int // returns the C function's result
}

// The stop codes of the classes of functions.
const (
	c99Stop     = abi.C99Stop
	posixStop   = 0x2101
	syscallStop = 0x2104
	libeaStop   = 0x2105 // the library for effective addresses, that is, for main memory

	// Linux reserves this range of codes for library calls.
	firstStop = 0x2100
	lastStop  = 0x21ff
)

// IsCall reports whether a stop code is one of those that Linux keeps for library calls.
func IsCall(stop uint32) bool { return firstStop <= stop && stop <= lastStop }

// Serve carries out the call made by the stop instruction at pc, whose code is stop. The time now is counted from the
// start of the run. An error means that the program cannot go on.
func (p *Process) Serve(stop, pc uint32, now time.Duration) (Reply, error) {
	c := &call{Process: p, now: now}
	request := c.word(pc + isa.InstSize)
	c.args = request % (1 << abi.RequestAddressBits)
	number := int(request >> abi.RequestAddressBits)
	f := lookUp(stop, number)
	if f.serve == nil {
		return Reply{}, fmt.Errorf("it asks the PPE for %s, which is not served", f.name)
	}
	result := f.serve(c)
	const resultWord, errnoWord = 0, 3
	answer := [isa.Quadword / wordBytes]uint32{resultWord: uint32(result), errnoWord: uint32(c.errno)}
	c.putWords(c.args, answer[:]...)
	if c.fault != nil {
		return Reply{}, fmt.Errorf("%s: %w", f.name, c.fault)
	}
	if c.Warning != nil {
		c.Warning = fmt.Errorf("%s: %w", f.name, c.Warning)
	}
	return c.Reply, nil
}

// lookUp returns the function with a stop code and a number. An unknown function has only a name, for messages.
func lookUp(stop uint32, number int) function {
	var class []function
	switch stop {
	case c99Stop:
		class = c99[:]
	case posixStop:
		class = posix[:]
	case syscallStop:
		return function{name: "a system call of Linux"}
	case libeaStop:
		return function{name: "main memory from the heap (malloc_ea and its family)"}
	}
	if number < len(class) && class[number].name != "" {
		return class[number]
	}
	return function{name: fmt.Sprintf("function %d of stop %#x", number, stop)}
}

// Printf serves the PS3's spu_printf. The quadword at address points to the format, and each of the following
// quadwords holds an argument. Printf returns the number of bytes printed.
func (p *Process) Printf(address uint32) (int, error) {
	c := &call{Process: p, args: address}
	args := &varArgs{next: address + isa.Quadword, callerFrame: noFrame}
	text := c.format(c.textArg(0), args)
	c.print(text)
	if c.fault != nil {
		return 0, fmt.Errorf("spu_printf: %w", c.fault)
	}
	return len(text), nil
}

// fail records a fault, which ends the program once the call returns. Only the first fault is kept.
func (c *call) fail(format string, args ...any) {
	if c.fault == nil {
		c.fault = fmt.Errorf(format, args...)
	}
}
