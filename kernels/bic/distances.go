package bic

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// Distances holds both of CSU's scores for every pair of images. Smaller is
// closer.
type Distances struct {
	Names []string
	ML    gemm.Matrix // the intrapersonal score
	MAP   gemm.Matrix // the sum of the intrapersonal and extrapersonal scores
}

// Save writes CSU's distance folders: in each, a file for every image that
// lists its distance to all the images.
func (d Distances) Save(ctx context.Context, mlDir, mapDir string) error {
	dirs, tables := []string{mlDir, mapDir}, []gemm.Matrix{d.ML, d.MAP}
	// Distance files are named after the images, so they could replace them.
	for _, dir := range dirs {
		for _, name := range d.Names {
			if path := filepath.Join(dir, name); isSFI(path) {
				return fmt.Errorf("the distances would overwrite the image %s: name another folder", path)
			}
		}
	}
	return forEach(ctx, 2*len(d.Names), func(n int) error {
		return writeIn(filepath.Join(dirs[n%2], d.Names[n/2]), func(w io.Writer) error {
			var line []byte
			for j, v := range tables[n%2].Col(n / 2) {
				line = append(appendDistance(append(append(line[:0], d.Names[j]...), '\t'), v), '\n')
				w.Write(line)
			}
			return nil
		})
	})
}

func isSFI(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 16))
	return bytes.HasPrefix(start, []byte("CSU_SFI ")) || bytes.HasPrefix(start, []byte("CSU_RASTER "))
}

// appendDistance writes v in the layout of C's %.20e. Seventeen digits identify
// a float64, and more are slow to find, so the last four are zeros.
func appendDistance(b []byte, v float64) []byte {
	start := len(b)
	b = strconv.AppendFloat(b, v, 'e', 16, 64)
	if e := bytes.IndexByte(b[start:], 'e'); e >= 0 {
		b = slices.Insert(b, start+e, '0', '0', '0', '0')
	}
	return b
}

// A Source gives a probe's distance to each of the images in a gallery. It is
// safe for concurrent use.
type Source func(probe string, gallery []string) ([]float64, error)

// Source looks distances up in table, which is d.ML or d.MAP.
func (d Distances) Source(table gemm.Matrix) Source {
	index := indexOf(d.Names)
	return func(probe string, gallery []string) ([]float64, error) {
		row := make([]float64, len(gallery))
		i, known := index[probe]
		for n, name := range gallery {
			j, ok := index[name]
			if !known || !ok {
				return nil, errNoDistance(probe, name)
			}
			row[n] = table.At(j, i)
		}
		return row, nil
	}
}

// Folder reads distances from one of CSU's distance folders.
func Folder(dir string) Source {
	return func(probe string, gallery []string) ([]float64, error) {
		path := filepath.Join(dir, probe)
		if isSFI(path) {
			return nil, fmt.Errorf("%s is an image: name a folder of distances", path)
		}
		index, row := indexOf(gallery), slices.Repeat([]float64{math.NaN()}, len(gallery))
		err := readRows(path, func(_ int, fields []string) error {
			if len(fields) != 2 {
				return errors.New("write the name of an image and its distance, with any decimals after a point")
			}
			n, ok := index[fields[0]]
			if !ok {
				return nil
			}
			v, err := parseNumber(fields[1])
			if err == nil && !math.IsNaN(row[n]) && row[n] != v {
				return fmt.Errorf("%s has a second, different distance", fields[0])
			}
			row[n] = v
			return err
		})
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is missing: name a folder of distances, such as ML or MAP, from a list that holds the probes", path)
		}
		if n := slices.IndexFunc(row, math.IsNaN); err == nil && n >= 0 {
			err = fmt.Errorf("%s: %w", path, errNoDistance(probe, gallery[n]))
		}
		return row, err
	}
}

func errNoDistance(probe, name string) error {
	return fmt.Errorf("there is no distance from %s to %s: project a list that holds both", probe, name)
}

func indexOf(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	return index
}
