package cli

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/runner"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// A memoryRange is the parsed value of a --load or --save flag: a file, and its place in main memory or in an SPE's
// local store (its private memory).
type memoryRange struct {
	at      uint64  // the address of its first byte
	count   uint64  // the number of elements to save; zero for --load
	element element // the type of the values in the range
	path    string

	storeSize uint64 // the size of the local store in bytes, or zero for a range of main memory
	spe       int    // the number of the SPE that owns the local store; for --load, it may be everySPE
}

func (r memoryRange) inLocalStore() bool { return r.storeSize != 0 }

func rangePaths(ranges []memoryRange) []string {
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
	count := uint64(len(data)) / r.element.size
	if err := r.check(count); err != nil {
		return err
	}
	if !r.inLocalStore() {
		chip.Write(r.at, data)
		return nil
	}
	block := runner.Block{Address: int(r.at), Bytes: data}
	for _, in := range inputsOf(r.spe, inputs) {
		in.Data = append(in.Data, block)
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

// check returns an error unless count elements, starting at r.at, take at most [runner.MaxWritten] bytes and
// lie wholly in the range's memory.
func (r memoryRange) check(count uint64) error {
	if count > runner.MaxWritten/r.element.size {
		return fmt.Errorf("%s would have more than the limit of %d MiB", r.path, runner.MaxWritten/bytesize.MiB)
	}
	end := r.at + count*r.element.size
	wraps := end < r.at
	if r.inLocalStore() {
		if wraps || end > r.storeSize {
			return fmt.Errorf("the place of %s is not all in the local store, which ends at %#x", r.path, r.storeSize)
		}
		return nil
	}
	if wraps {
		return fmt.Errorf("the place of %s reaches the end of the 64-bit address space", r.path)
	}
	// The SPEs' local stores are mapped into the same address space as main memory, one after another.
	storesStart := uint64(cellmodel.LocalEA(0, 0))
	storesEnd := uint64(cellmodel.LocalEA(machine.MaxSPEs, 0))
	overlapsStores := r.at < storesEnd && end > storesStart
	if overlapsStores {
		return fmt.Errorf("the place of %s is not all main memory: the local stores lie from %#x to %#x; "+
			"for one of those, write ls: before its own address", r.path, storesStart, storesEnd)
	}
	return nil
}
