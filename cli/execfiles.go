package cli

import (
	"cmp"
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

// A memoryRange is the value of a --load or a --save.
type memoryRange struct {
	at      uint64
	count   uint64 // of a --save
	element element
	path    string
}

// An element is the type of what a file holds.
type element struct {
	size       uint64
	load, save func(*runner.Chip, memoryRange) error
}

var (
	rawElement = element{1, loadBytes, saveBytes}
	elements   = map[string]element{
		"uint8": arrayOf[uint8](1), "uint16": arrayOf[uint16](2), "int32": arrayOf[int32](4), "uint32": arrayOf[uint32](4),
		"float32": arrayOf[float32](4), "float64": arrayOf[float64](8), "complex64": arrayOf[complex64](8),
	}
)

func loadBytes(chip *runner.Chip, r memoryRange) error {
	data, err := files.Read(r.path, runner.MaxWritten)
	if err = cmp.Or(err, r.check(uint64(len(data)))); err == nil {
		chip.Write(r.at, data)
	}
	return err
}

func saveBytes(chip *runner.Chip, r memoryRange) error {
	data := make([]byte, r.count)
	chip.Read(r.at, data)
	return files.Write(r.path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func arrayOf[T arrays.Element](size uint64) element {
	load := func(chip *runner.Chip, r memoryRange) error {
		a, err := arrays.Read[T](r.path)
		switch any(a.Data).(type) {
		case []float32, []complex64: // the SPU would take them for large numbers
			if bad := a.CheckFinite(); bad != nil {
				return fmt.Errorf("%s: %w", r.path, bad)
			}
		}
		if err := cmp.Or(err, r.check(uint64(len(a.Data)))); err != nil {
			return err
		}
		data, err := binary.Append(nil, binary.BigEndian, a.Data)
		chip.Write(r.at, data)
		return err
	}
	save := func(chip *runner.Chip, r memoryRange) error {
		a := arrays.Array[T]{Shape: []int{int(r.count)}, Data: make([]T, r.count)}
		data := make([]byte, r.count*size)
		chip.Read(r.at, data)
		if _, err := binary.Decode(data, binary.BigEndian, a.Data); err != nil {
			return err
		}
		return arrays.Write(r.path, a)
	}
	return element{size, load, save}
}

// check refuses a number of elements that is not all in main memory.
func (r memoryRange) check(count uint64) error {
	first, end := uint64(cellmodel.LocalEA(0, 0)), uint64(cellmodel.LocalEA(machine.MaxSPEs, 0))
	after := r.at + count*r.element.size
	switch {
	case count > runner.MaxWritten/r.element.size:
		return fmt.Errorf("%s would have more than the limit of %d MiB", r.path, runner.MaxWritten>>20)
	case after < r.at || r.at < end && after > first:
		return fmt.Errorf("the place of %s is not all main memory: the local stores lie from %#x to %#x",
			r.path, first, end)
	}
	return nil
}

func parseRanges(load, save []string) (loads, saves []memoryRange, err error) {
	for i, text := range slices.Concat(load, save) {
		r, err := parseRange(text, i >= len(load))
		if err != nil {
			return nil, nil, err
		}
		loads = append(loads, r)
	}
	return loads[:len(load)], loads[len(load):], nil
}

func parseRange(text string, save bool) (memoryRange, error) {
	flag, example := "--load", "0x10000"
	numbers := make([]uint64, 1) // the address, and for a save the count
	if save {
		flag, example = "--save", "0x10000:4096"
		numbers = make([]uint64, 2)
	}
	place, path, _ := strings.Cut(text, "=")
	r := memoryRange{element: rawElement, path: path}
	parts := strings.Split(place, ":")
	isArray, wanted := arrays.IsArray(path), len(numbers)
	if isArray {
		wanted++ // for the type
	}
	if path == "" || len(parts) != wanted {
		return r, fmt.Errorf("%[1]s %[2]s: write %[1]s %[3]s=data.bin for bytes, or %[1]s %[3]s:float32=data.npy for an array",
			flag, text, example)
	}
	for i := range numbers {
		var err error
		if numbers[i], err = parseBits(flag, parts[i], 64); err != nil {
			return r, err
		}
	}
	if name := strings.ToLower(parts[len(parts)-1]); isArray {
		r.element = elements[name]
		if r.element.size == 0 {
			return r, fmt.Errorf("%s: there is no type %q; %s",
				flag, name, suggest.OneOf(name, slices.Sorted(maps.Keys(elements))))
		}
	}
	r.at = numbers[0]
	if save {
		r.count = numbers[1]
	}
	return r, r.check(r.count)
}
