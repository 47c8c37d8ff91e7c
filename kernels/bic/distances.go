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
	ML    gemm.Matrix // maximum likelihood: the intrapersonal score
	MAP   gemm.Matrix // maximum a posteriori: the sum of the intrapersonal and extrapersonal scores
}

// Save writes CSU's two distance folders. Each folder has a file for every image, which lists that image's distance
// to all the images. Save refuses the folders that [CheckFolders] refuses.
func (d Distances) Save(ctx context.Context, mlDir, mapDir string) error {
	if err := CheckFolders(d.Names, mlDir, mapDir); err != nil {
		return err
	}
	file := func(dir string, table gemm.Matrix, i int) output {
		return output{path: filepath.Join(dir, d.Names[i]), fill: func(w io.Writer) error {
			var line []byte
			for j, v := range table.Col(i) {
				line = append(line[:0], d.Names[j]...)
				line = append(line, '\t')
				line = appendDistance(line, v)
				line = append(line, '\n')
				w.Write(line) // saveAll reports a failed write
			}
			return nil
		}}
	}
	var outputs []output
	for i := range d.Names {
		outputs = append(outputs, file(mlDir, d.ML, i), file(mapDir, d.MAP, i))
	}
	return saveAll(ctx, outputs)
}

// CheckFolders returns an error if one of dirs cannot take the distances of the named images. A distance file has
// the same name as its image, so the folder must not hold those images. Nor may it hold the distance files of other
// images, which Identify would take for part of the same results. No path may be given twice.
func CheckFolders(names []string, dirs ...string) error {
	index := indexOf(names)
	seen := map[string]bool{}
	for _, dir := range dirs {
		dir = filepath.Clean(dir) // "" becomes ".", which is where Save would write
		if seen[dir] {
			return fmt.Errorf("%s is named for two kinds of distance: give each kind its own folder", dir)
		}
		seen[dir] = true
		// The walk's own errors are ignored: a missing folder holds nothing, and Save reports one that it cannot use.
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
			_, listed := index[name]
			path := filepath.Join(dir, name)
			switch {
			case listed && isSFI(path):
				return fmt.Errorf("the distances would overwrite the image %s: name another folder", path)
			case !listed && filepath.Ext(name) == sfiExt:
				return fmt.Errorf("%s is left from another list, and would be mixed with the new distances: "+
					"remove %s, or name another folder", path, dir)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// isSFI reports whether a file can be read, and starts as a normalised image does.
func isSFI(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	const longestStart = int64(len(rasterTag + " "))
	start, _ := io.ReadAll(io.LimitReader(f, longestStart)) // a failed read leaves too little to match
	return bytes.HasPrefix(start, []byte(sfiTag+" ")) || bytes.HasPrefix(start, []byte(rasterTag+" "))
}

// appendDistance appends v in the layout of C's %.20e. Seventeen digits identify a float64, and further digits are
// slow to compute, so the last four digits are always zeros.
func appendDistance(b []byte, v float64) []byte {
	start := len(b)
	const decimals = 16
	b = strconv.AppendFloat(b, v, 'e', decimals, 64)
	exponent := bytes.IndexByte(b[start:], 'e') // NaN and infinity have none
	if exponent >= 0 {
		b = slices.Insert(b, start+exponent, '0', '0', '0', '0')
	}
	return b
}

// A Source looks up distances. Given a gallery, it returns a function that gives a
// probe's distance to each gallery image, in order. That function is safe for concurrent use.
type Source func(gallery []string) func(probe string) ([]float64, error)

// Source looks distances up in table, which is d.ML or d.MAP.
func (d Distances) Source(table gemm.Matrix) Source {
	index := indexOf(d.Names)
	return func(gallery []string) func(string) ([]float64, error) {
		return func(probe string) ([]float64, error) {
			row := make([]float64, len(gallery))
			i, hasProbe := index[probe]
			for n, name := range gallery {
				j, hasName := index[name]
				if !hasProbe || !hasName {
					return nil, errNoDistance(probe, name)
				}
				row[n] = table.At(j, i)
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
			row := slices.Repeat([]float64{math.NaN()}, len(gallery))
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
				"with any decimals after a point, and # before a title")
		}
		n, ok := index[fields[0]]
		if !ok {
			return nil
		}
		v, err := parseNumber(fields[1])
		if err != nil {
			return err
		}
		if !math.IsNaN(row[n]) && row[n] != v {
			return fmt.Errorf("%s has a second, different distance", fields[0])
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

// indexOf maps each name to its place in the list.
func indexOf(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	return index
}
