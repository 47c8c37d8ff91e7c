package bic

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// Distances holds the two scores that Colorado State University's (CSU's) programs give every pair of images, as
// symmetric tables whose rows and columns follow Names. Smaller is closer.
type Distances struct {
	Names []string
	ML    gemm.Matrix // maximum likelihood: the intrapersonal score
	MAP   gemm.Matrix // maximum a posteriori, as CSU computes it: the intrapersonal plus the extrapersonal score
}

// Save writes CSU's two distance folders. Each folder has a file for every image, which lists that image's distance
// to all the images. Save refuses the folders that [CheckFolders] refuses.
func (d Distances) Save(ctx context.Context, mlDir, mapDir string) error {
	if err := CheckFolders(d.Names, mlDir, mapDir); err != nil {
		return err
	}
	var outputs []output
	for i := range d.Names {
		outputs = append(outputs, d.file(mlDir, d.ML, i), d.file(mapDir, d.MAP, i))
	}
	return saveAll(ctx, outputs)
}

// file returns the file in dir for image i. It has a line for each image, with its name and its distance in table.
func (d Distances) file(dir string, table gemm.Matrix, i int) output {
	fill := func(w io.Writer) error {
		var line []byte
		for j, v := range table.Col(i) {
			line = append(line[:0], d.Names[j]...)
			line = append(line, '\t')
			line = appendDistance(line, v)
			line = append(line, '\n')
			w.Write(line) // saveAll reports a failed write
		}
		return nil
	}
	return output{path: filepath.Join(dir, d.Names[i]), fill: fill}
}

// CheckFolders returns an error if one of dirs cannot take the distances of the named images. A distance file has
// the same name as its image, so the folder must not hold those images. Nor may it hold a .sfi file that is not
// in names, which could be taken for part of the same results. No path may be given twice.
func CheckFolders(names []string, dirs ...string) error {
	index := indexOf(names)
	seen := map[string]bool{}
	for _, dir := range dirs {
		dir = filepath.Clean(dir) // "" becomes ".", which is where Save would write
		if seen[dir] {
			return fmt.Errorf("%s is named for two kinds of distance: give each kind its own folder", dir)
		}
		seen[dir] = true
		if err := checkContents(dir, index); err != nil {
			return err
		}
	}
	return nil
}

// checkContents checks the files in dir and its subfolders for [CheckFolders]. The keys of index are the images' names.
func checkContents(dir string, index map[string]int) error {
	// The walk's own errors are ignored: a missing folder holds nothing, and Save reports one that it cannot use.
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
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
}

// appendDistance appends v in the layout of C's %.20e. Sixteen decimals identify a float64, and further ones are slow
// to compute, so the last four decimals are always zeros.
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

// indexOf maps each name to its place in the list.
func indexOf(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	return index
}
