package bic

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// A Source looks up distances. It takes a gallery: the distinct names of the known images. It returns a function that
// gives the distance from a probe, an image to identify, to each gallery image in order. That function is safe for
// concurrent use.
type Source func(gallery []string) func(probe string) ([]float64, error)

// Source returns the Source that looks distances up in table, which is d.ML or d.MAP.
func (d Distances) Source(table gemm.Matrix) Source {
	index := indexOf(d.Names)
	return func(gallery []string) func(string) ([]float64, error) {
		return func(probe string) ([]float64, error) {
			row := make([]float64, len(gallery))
			probeIndex, hasProbe := index[probe]
			for n, name := range gallery {
				nameIndex, hasName := index[name]
				if !hasProbe || !hasName {
					return nil, errNoDistance(probe, name)
				}
				row[n] = table.At(nameIndex, probeIndex)
			}
			return row, nil
		}
	}
}

// Folder returns the Source that reads distances from dir, one of CSU's distance folders.
func Folder(dir string) Source {
	return func(gallery []string) func(string) ([]float64, error) {
		index := indexOf(gallery)
		return func(probe string) ([]float64, error) {
			path := filepath.Join(dir, probe)
			row := slices.Repeat([]float64{math.NaN()}, len(gallery)) // NaN until a distance is read
			if err := readDistances(path, index, row); err != nil {
				return nil, err
			}
			missing := slices.IndexFunc(row, math.IsNaN)
			if missing >= 0 {
				return nil, fmt.Errorf("%s: %w", path, errNoDistance(probe, gallery[missing]))
			}
			return row, nil
		}
	}
}

// readDistances reads a distance file into row, which must start as all NaN. index gives each image's position in
// row, and images that are not in index are skipped.
func readDistances(path string, index map[string]int, row []float64) error {
	if isSFI(path) {
		return fmt.Errorf("%s is an image: name a folder of distances", path)
	}
	err := readRows(path, func(_ int, fields []string) error {
		if len(fields) != 2 {
			return errors.New("write the name of an image and its distance, " +
				"with any decimals after a point, and # before a heading")
		}
		name, distance := fields[0], fields[1]
		n, wanted := index[name]
		if !wanted {
			return nil
		}
		v, err := parseNumber(distance)
		if err != nil {
			return err
		}
		alreadyRead := !math.IsNaN(row[n])
		if alreadyRead && row[n] != v {
			return fmt.Errorf("%s has a second, different distance", name)
		}
		row[n] = v
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing: name a folder of distances, such as ML or MAP, "+
			"from a list that holds the probes", path)
	}
	return err
}

func errNoDistance(probe, name string) error {
	return fmt.Errorf("there is no distance from %s to %s: project a list that holds both", probe, name)
}
