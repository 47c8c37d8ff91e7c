package cli

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/runner"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/suggest"
)

// A memoryRange is the parsed value of a --load or --save flag: a file, and its place in main memory or in an SPE's
// local store (its private memory).
type memoryRange struct {
	at      uint64 // the address of its first byte
	count   uint64 // the number of elements to save; zero for --load
	element element
	path    string

	// storeSize is the size of the local store in bytes, or zero for a range of main memory. For a local store, spe is
	// the number of the SPE that owns it, or everySPE.
	storeSize uint64
	spe       int
}

func (r memoryRange) inLocalStore() bool { return r.storeSize != 0 }

// An element describes the type of the values in a file. read returns the file's values, and write takes them, as bytes
// in the Cell's big-endian order.
type element struct {
	size  uint64 // in bytes
	read  func(path string) ([]byte, error)
	write func(path string, data []byte) error // may overwrite data
}

var (
	rawElement = element{size: 1, read: readBytes, write: writeBytes}
	elements   = map[string]element{
		"uint8":     arrayOf[uint8](),
		"uint16":    arrayOf[uint16](),
		"int32":     arrayOf[int32](),
		"uint32":    arrayOf[uint32](),
		"float32":   arrayOf[float32](),
		"float64":   arrayOf[float64](),
		"complex64": arrayOf[complex64](),
	}
)

func readBytes(path string) ([]byte, error) { return files.Read(path, runner.MaxWritten) }

func writeBytes(path string, data []byte) error {
	return files.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// arrayOf returns the element for a NumPy .npy file whose values are read and written as T.
func arrayOf[T arrays.Element]() element {
	size := binary.Size(*new(T))
	read := func(path string) ([]byte, error) {
		a, err := arrays.Read[T](path)
		if err != nil {
			return nil, err
		}
		switch any(a.Data).(type) {
		case []float32, []complex64: // in single precision, the SPU treats NaN and infinity as large numbers
			if err := a.CheckFinite(); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		return arrays.ToBigEndian(a.Data), nil
	}
	return element{size: uint64(size), read: read, write: arrays.WriteBigEndian[T]}
}

func paths(ranges []memoryRange) []string {
	var list []string
	for _, r := range ranges {
		list = append(list, r.path)
	}
	return list
}

// load reads the range's file and writes it to the chip's main memory. For a local store, it instead appends the data
// to inputs, which has an entry for each SPE.
func (r memoryRange) load(chip *runner.Chip, inputs []runner.Input) error {
	data, err := r.element.read(r.path)
	if err != nil {
		return err
	}
	if err := r.check(uint64(len(data)) / r.element.size); err != nil {
		return err
	}
	if !r.inLocalStore() {
		chip.Write(r.at, data)
		return nil
	}
	for id := range inputs {
		if r.spe == everySPE || r.spe == id {
			inputs[id].Data = append(inputs[id].Data, runner.Block{Address: int(r.at), Bytes: data})
		}
	}
	return nil
}

// saveRanges writes each range of the chip's memory to the range's file.
func saveRanges(chip *runner.Chip, ranges []memoryRange) error {
	for _, r := range ranges {
		data := make([]byte, r.count*r.element.size)
		if r.inLocalStore() {
			copy(data, chip.LocalStore(r.spe)[r.at:])
		} else {
			chip.Read(r.at, data)
		}
		if err := r.element.write(r.path, data); err != nil {
			return err
		}
	}
	return nil
}

// check returns an error unless count elements, starting at r.at, are within the size limit and lie wholly in the
// range's memory.
func (r memoryRange) check(count uint64) error {
	if count > runner.MaxWritten/r.element.size {
		return fmt.Errorf("%s would have more than the limit of %d MiB", r.path, runner.MaxWritten>>20)
	}
	after := r.at + count*r.element.size
	wraps := after < r.at
	if r.inLocalStore() {
		if wraps || after > r.storeSize {
			return fmt.Errorf("the place of %s is not all in the local store, which ends at %#x", r.path, r.storeSize)
		}
		return nil
	}
	// The addresses from first up to end are not main memory: the SPEs' local stores are mapped there.
	first := uint64(cellmodel.LocalEA(0, 0))
	end := uint64(cellmodel.LocalEA(machine.MaxSPEs, 0))
	if wraps || (r.at < end && after > first) {
		return fmt.Errorf("the place of %s is not all main memory: the local stores lie from %#x to %#x; "+
			"for one of those, write ls: before its own address", r.path, first, end)
	}
	return nil
}

// A rangeFlag describes --load or --save.
type rangeFlag struct {
	name    string
	example string // a valid ADDRESS or ADDRESS:COUNT, for error messages
	saves   bool   // the flag is --save, whose address is followed by a count
}

var (
	loadFlag = rangeFlag{name: "--load", example: "0x10000"}
	saveFlag = rangeFlag{name: "--save", example: "0x10000:4096", saves: true}
)

// parseRanges parses texts, the values that were given for flag.
func (s scope) parseRanges(flag rangeFlag, texts []string) ([]memoryRange, error) {
	var ranges []memoryRange
	for _, text := range texts {
		r, err := s.parseRange(flag, text)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

// parseRange parses "[ls: or speN:]ADDRESS[:COUNT][:TYPE]=FILE". COUNT is present only for --save, and TYPE only if
// FILE is an .npy array.
func (s scope) parseRange(flag rangeFlag, text string) (memoryRange, error) {
	r, rest, err := s.cutMemory(flag, text)
	if err != nil {
		return r, err
	}
	place, path, _ := strings.Cut(rest, "=") // without "=", path is empty and is refused below
	r.path = path
	fields := strings.Split(place, ":")
	wanted := 1 // the number of fields; ADDRESS is always present
	if flag.saves {
		wanted++
	}
	isArray := arrays.IsArray(path)
	if isArray {
		wanted++
	}
	if path == "" || len(fields) != wanted {
		return r, fmt.Errorf("%[1]s %[2]s: write %[1]s %[3]s=data.bin for bytes, "+
			"or %[1]s %[3]s:float32=data.npy for an array", flag.name, text, flag.example)
	}

	r.element = rawElement
	if isArray {
		r.element, err = findElement(flag.name, fields[len(fields)-1])
		if err != nil {
			return r, err
		}
	}
	if r.inLocalStore() { // the program's symbols name addresses only there
		r.at, err = s.value(flag.name, fields[0], wordBits)
	} else {
		r.at, err = parseBits(flag.name, fields[0], doublewordBits)
	}
	if err != nil {
		return r, err
	}
	if flag.saves {
		r.count, err = parseBits(flag.name, fields[1], doublewordBits)
		if err != nil {
			return r, err
		}
	}
	return r, r.check(r.count) // for --load the count is zero, and load checks again when it has read the file
}

// cutMemory removes a prefix "ls:" or "speN:" from text, the value of flag. It returns the remaining text, and a range
// in which only storeSize and spe are set. Without a prefix, the range is in main memory.
func (s scope) cutMemory(flag rangeFlag, text string) (r memoryRange, rest string, err error) {
	r.spe, rest, err = s.cutSPE(flag.name, text)
	if err != nil {
		return r, "", err
	}
	rest, inStore := strings.CutPrefix(rest, "ls:")
	if inStore || r.spe != everySPE {
		r.storeSize = uint64(s.storeSize)
	}
	if flag.saves && inStore && r.spe == everySPE {
		if s.spes > 1 {
			return r, "", fmt.Errorf("--save %s: say whose local store, as in --save spe0:0x8000:64=data.bin", text)
		}
		r.spe = 0
	}
	return r, rest, nil
}

// findElement returns the element with the given name, such as "float32". flag is used in the error message.
func findElement(flag, name string) (element, error) {
	name = strings.ToLower(name)
	found, ok := elements[name]
	if !ok {
		known := slices.Sorted(maps.Keys(elements))
		return element{}, fmt.Errorf("%s: there is no type %q; %s", flag, name, suggest.OneOf(name, known))
	}
	return found, nil
}
