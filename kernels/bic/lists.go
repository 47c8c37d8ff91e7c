package bic

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/images"
)

func isSeparator(r rune) bool { return r == ',' || r == ';' || r == '"' || unicode.IsSpace(r) }

// readRows calls row with the line number and the fields of each line of a text file. It skips blank lines and
// comments, which start with #. It refuses a file that has no other lines, and adds the file name and line number to
// an error from row. The fields slice is valid only during the call.
func readRows(path string, row func(line int, fields []string) error) error {
	text, err := files.ReadText(path)
	if err != nil {
		return err
	}
	var fields []string
	line := 0
	empty := true
	for s := range strings.Lines(text) {
		line++
		fields = fields[:0]
		for field := range strings.FieldsFuncSeq(s, isSeparator) {
			if field[0] == '#' {
				break
			}
			fields = append(fields, field)
		}
		if len(fields) == 0 {
			continue
		}
		empty = false
		if err := row(line, fields); err != nil {
			return fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
	if empty {
		return fmt.Errorf("%s names no images", path)
	}
	return nil
}

// faceName returns the file name of the normalised image for a name in a list. For example, a, a.pgm and a.sfi all
// give a.sfi.
func faceName(name string) (string, error) {
	if !filepath.IsLocal(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%.60q is not the name of an image: give names within the image folder", name)
	}
	if images.IsImage(name) || strings.EqualFold(filepath.Ext(name), sfiExt) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return filepath.ToSlash(filepath.Clean(name)) + sfiExt, nil
}

// nameLines remembers the line on which each image was named.
type nameLines map[string]int

// enter records that name is on the given line, and returns its faceName. It refuses an image that was named
// before, and a list of more than MaxImages.
func (seen nameLines) enter(name string, line int) (string, error) {
	name, err := faceName(name)
	if err != nil {
		return "", err
	}
	first, named := seen[name]
	if named {
		return "", fmt.Errorf("%s is already on line %d: name each image once", name, first)
	}
	seen[name] = line
	if len(seen) > MaxImages {
		return "", fmt.Errorf("the list is over the limit of %d images: split it", MaxImages)
	}
	return name, nil
}

// A List holds the names of each person's images.
type List [][]string

// Names returns every image's name, in order.
func (l List) Names() []string { return slices.Concat(l...) }

// ReadList reads a .srt file, which has one person's images on each line.
func ReadList(path string) (List, error) {
	var list List
	seen := nameLines{}
	err := readRows(path, func(line int, names []string) (err error) {
		for i := range names {
			names[i], err = seen.enter(names[i], line)
			if err != nil {
				return err
			}
		}
		list = append(list, slices.Clone(names))
		return nil
	})
	return list, err
}

// A Point is a position in an image, in pixels from the centre of the top left pixel.
type Point struct{ X, Y float64 }

// Eyes are the centres of a portrait's eyes, in either order.
type Eyes [2]Point

// A portrait is a line of a coordinate file.
type portrait struct {
	source string // the portrait's name as the file gives it
	name   string // the name of the normalised image
	eyes   Eyes
	line   int
}

// readPortraits reads a coordinate file.
func readPortraits(path string) ([]portrait, error) {
	var portraits []portrait
	seen := nameLines{}
	err := readRows(path, func(line int, fields []string) error {
		var coordinates [4]float64
		if len(fields) != 1+len(coordinates) {
			return fmt.Errorf("the line has %d fields: write five, as name x1 y1 x2 y2, "+
				"with no space in the name, any decimals after a point, and # before a title", len(fields))
		}
		for i, field := range fields[1:] {
			number, err := parseNumber(field)
			if err != nil {
				return fmt.Errorf("%w: write name x1 y1 x2 y2, and start a heading with #", err)
			}
			coordinates[i] = number
		}
		name, err := seen.enter(fields[0], line)
		if err != nil {
			return err
		}
		eyes := Eyes{{X: coordinates[0], Y: coordinates[1]}, {X: coordinates[2], Y: coordinates[3]}}
		portraits = append(portraits, portrait{source: fields[0], name: name, eyes: eyes, line: line})
		return nil
	})
	return portraits, err
}

func parseNumber(field string) (float64, error) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil || notFinite(v) {
		return 0, fmt.Errorf("%.40q is not a finite number", field)
	}
	return v, nil
}
