package bic

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
)

// ReadPairs reads a file with "intra A B" or "extra A B" on each line.
func ReadPairs(path string) (Pairs, error) {
	var pairs Pairs
	listOf := map[string]*[]Pair{"intra": &pairs.Intra, "extra": &pairs.Extra}
	err := readRows(path, func(_ int, fields []string) (err error) {
		var pair Pair
		kind, names := fields[0], fields[1:]
		list := listOf[strings.ToLower(kind)]
		if list == nil || len(names) != len(pair) {
			return errors.New("write intra or extra, and then the names of two images")
		}
		for i, name := range names {
			pair[i], err = faceName(name)
			if err != nil {
				return err
			}
		}
		*list = append(*list, pair)
		if len(*list) > MaxDifferences {
			return fmt.Errorf("the file is over the limit of %d pairs of one kind", MaxDifferences)
		}
		return nil
	})
	return pairs, err
}

// Save writes the file that ReadPairs reads.
func (p Pairs) Save(path string) error {
	return files.Write(path, func(w io.Writer) error {
		for _, pair := range p.Intra {
			fmt.Fprintln(w, "intra", pair[0], pair[1])
		}
		for _, pair := range p.Extra {
			fmt.Fprintln(w, "extra", pair[0], pair[1])
		}
		return nil
	})
}
