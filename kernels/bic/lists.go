package bic

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/images"
)

// faceName returns the file name of the normalised image for a name in a list. For example, a, a.pgm and a.sfi all
// give a.sfi. It refuses a name that leads out of the image folder, or has a control character.
func faceName(name string) (string, error) {
	if !filepath.IsLocal(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("%.60q is not the name of an image: give names within the image folder", name)
	}
	if images.IsImage(name) || files.Extension(name) == sfiExt {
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

// ReadList reads one of CSU's .srt lists, which has one person's images on each line. It gives each name the
// extension .sfi, in place of any image extension.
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
