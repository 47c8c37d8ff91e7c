package cli

import (
	"fmt"
	"strings"

	"github.com/cellbench/cellbench/internal/arrays"
)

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
	isArray := arrays.IsArray(path)
	fields, ok := splitPlace(place, flag.saves, isArray)
	if path == "" || !ok {
		return r, fmt.Errorf("%[1]s %[2]s: write %[1]s %[3]s=data.bin for bytes, "+
			"or %[1]s %[3]s:float32=data.npy for an array", flag.name, text, flag.example)
	}

	r.element = rawElement
	if isArray {
		r.element, err = findElement(flag.name, fields.elementType)
		if err != nil {
			return r, err
		}
	}
	if r.inLocalStore() { // the program's symbols name addresses only there
		r.at, err = s.value(flag.name, fields.address, wordBits)
	} else {
		r.at, err = parseBits(flag.name, fields.address, doublewordBits)
	}
	if err != nil {
		return r, err
	}
	if flag.saves {
		r.count, err = parseBits(flag.name, fields.count, doublewordBits)
		if err != nil {
			return r, err
		}
	}
	return r, r.check(r.count) // for --load the count is zero, and load checks again when it has read the file
}

// placeFields are the texts of "ADDRESS[:COUNT][:TYPE]". One that is left out is empty.
type placeFields struct{ address, count, elementType string }

// splitPlace splits "ADDRESS[:COUNT][:TYPE]", and reports whether it has exactly the fields that are wanted.
func splitPlace(place string, wantCount, wantType bool) (fields placeFields, ok bool) {
	wanted := []*string{&fields.address}
	if wantCount {
		wanted = append(wanted, &fields.count)
	}
	if wantType {
		wanted = append(wanted, &fields.elementType)
	}
	texts := strings.Split(place, ":")
	if len(texts) != len(wanted) {
		return placeFields{}, false
	}
	for i, text := range texts {
		*wanted[i] = text
	}
	return fields, true
}

// cutMemory removes a prefix "ls:" or "speN:" from text, the value of flag. It returns the remaining text, and a range
// in which only storeSize and spe are set. Without a prefix, the range is in main memory. "ls:" alone means every
// SPE's local store, so --save accepts it only if there is one SPE.
func (s scope) cutMemory(flag rangeFlag, text string) (r memoryRange, rest string, err error) {
	r.spe, rest, err = s.cutSPE(flag.name, text)
	if err != nil {
		return r, "", err
	}
	rest, hasLS := strings.CutPrefix(rest, "ls:")
	namesSPE := r.spe != everySPE
	if hasLS || namesSPE {
		r.storeSize = uint64(s.storeSize)
	}
	if flag.saves && hasLS && !namesSPE {
		if s.spes > 1 {
			return r, "", fmt.Errorf("--save %s: say whose local store, as in --save spe0:0x8000:64=data.bin", text)
		}
		r.spe = 0
	}
	return r, rest, nil
}
