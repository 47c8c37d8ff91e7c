package reports

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/plots"
)

// The files of a report, within its folder.
const (
	markdownFile = "RESULTS.md"
	htmlFile     = "index.html"
	figureDir    = "plots/figures"
)

// files renders the report, by path within its folder.
func (r *Report) files() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	for b := range r.figures {
		name := figureDir + "/" + b.Name + ".svg"
		if files[name] != nil {
			return nil, fmt.Errorf("two figures are named %s", b.Name)
		}
		files[name] = slices.Concat([]byte(signature), b.svg)
	}
	if files[markdownFile], err = r.markdown(); err != nil {
		return nil, err
	}
	files[htmlFile], err = r.html()
	return files, err
}

func (r *Report) figures(yield func(block) bool) {
	for _, s := range r.sections {
		for _, b := range s.blocks {
			if b.Figure != nil && !yield(b) {
				return
			}
		}
	}
}

// signed reports whether a file begins as those of a report do.
func signed(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, int64(2*len(signature))))
	return strings.Contains(string(head), strings.TrimSpace(signature))
}

func checkReplaceable(dir string, names ...string) error {
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return fmt.Errorf("cannot write the report in %s: %w", dir, errors.Unwrap(err))
		}
		if !info.Mode().IsRegular() || !signed(path) {
			return fmt.Errorf("%s is not from an earlier report; move it, or choose another folder with --out", path)
		}
	}
	return nil
}

// CheckDir refuses a folder in which Save would refuse to write its pages, so
// that a command can do so before its work.
func CheckDir(dir string) error { return checkReplaceable(dir, markdownFile, htmlFile) }

// stale lists the figures of an earlier report that the files do not include.
func stale(dir string, files map[string][]byte) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, figureDir)) // no folder, no figures
	for _, entry := range entries {
		name := figureDir + "/" + entry.Name()
		if path := filepath.Join(dir, name); files[name] == nil && entry.Type().IsRegular() && signed(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Save writes RESULTS.md, index.html and plots/figures in a folder, and removes
// figures that an earlier report left there. No file is replaced until all have
// been written, nor ever one that is not from a report.
func (r *Report) Save(dir string) error {
	files, err := r.files()
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(files))
	if err := checkReplaceable(dir, names...); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, figureDir), 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".report")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(staging, filepath.Base(name)), files[name], 0o666); err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(names) {
		if err := os.Rename(filepath.Join(staging, filepath.Base(name)), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	for _, path := range stale(dir, files) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// SavePNG writes each figure as a PNG file beside the SVG that Save wrote.
func (r *Report) SavePNG(dir string) error {
	for b := range r.figures {
		if err := plots.Save(filepath.Join(dir, figureDir, b.Name+".png"), b.Figure); err != nil {
			return err
		}
	}
	return nil
}

// Check returns an error unless a folder holds this report's RESULTS.md and figures.
func (r *Report) Check(dir string) error {
	files, err := r.files()
	if err != nil {
		return err
	}
	delete(files, htmlFile)
	differ := stale(dir, files)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err != nil || !bytes.Equal(old, files[name]) {
			differ = append(differ, path)
		}
	}
	if differ != nil {
		return fmt.Errorf("%s out of date, such as %s; write the report again", plural(len(differ), "file is", "files are"), differ[0])
	}
	return nil
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
