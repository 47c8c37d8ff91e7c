package reports

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
)

// The files of a report, within its folder.
const (
	markdownFile = "RESULTS.md"
	htmlFile     = "index.html"
	figureDir    = "plots/figures"
)

// maxReportFile is the most bytes that are read of a file. No report writes one nearly so large.
const maxReportFile = 256 << 20

// A fileState says whose a file in the report's folder is.
type fileState int

const (
	absent    fileState = iota
	unchanged           // as a report wrote it, and so free to replace or remove
	unchecked           // from a report that had no checksums
	foreign             // the user's own, or changed by the user
)

// stateOf examines a file in dir. One that cannot be read counts as the user's.
func stateOf(dir, name string) fileState {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	if err != nil || !info.Mode().IsRegular() {
		return foreign
	}
	file, err := files.Read(path, maxReportFile)
	switch {
	case err == nil && matchesStamp(name, file):
		return unchanged
	case err == nil && lacksChecksum(file):
		return unchecked
	}
	return foreign
}

// checkReplaceable refuses a folder that cannot be written, or that has a user's
// file under one of the names.
func checkReplaceable(dir string, names ...string) error {
	for _, folder := range []string{dir, filepath.Join(dir, figureDir)} {
		if err := files.CheckFolder(folder); err != nil {
			return err
		}
	}
	for _, name := range names {
		if stateOf(dir, name) == foreign {
			return fmt.Errorf(
				"%s is not from an earlier report, or has been changed since; "+
					"move it, or choose another folder with --out",
				filepath.Join(dir, name))
		}
	}
	return nil
}

// CheckDir refuses a folder in which Save would refuse to write its pages, so
// that a command can do so before its work.
func CheckDir(dir string) error { return checkReplaceable(dir, markdownFile, htmlFile) }

// stale lists the paths of an earlier report's unchanged plots that this one lacks.
func (out rendering) stale(dir string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, figureDir)) // no folder, no plots
	for _, entry := range entries {
		name := figureDir + "/" + entry.Name()
		svg := strings.TrimSuffix(name, filepath.Ext(name)) + ".svg"
		if out[svg] == nil && stateOf(dir, name) == unchanged {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// Save writes RESULTS.md, index.html and plots/figures in a folder, with PNG files
// if asked, and removes the plots that an earlier report left there. No file is
// replaced until all have been written.
//
// It replaces or removes only what a report wrote and nobody has changed. Files of
// a report without checksums, which may have been changed, are moved out of the
// way into a new folder. Save returns its path, or "" if there were none.
func (r *Report) Save(dir string, png bool) (setAside string, err error) {
	out, err := r.files()
	if err != nil {
		return "", err
	}
	if err := r.renderPNG(out, dir, png); err != nil {
		return "", err
	}
	if err := checkReplaceable(dir, out.names()...); err != nil {
		return "", err
	}
	return out.save(dir)
}

// save writes the files in a staging folder, and then moves them into dir. Its results are those of [Report.Save].
func (out rendering) save(dir string) (setAside string, err error) {
	if err := os.MkdirAll(filepath.Join(dir, figureDir), 0o777); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(dir, ".report")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	staged := func(name string) string { return filepath.Join(staging, filepath.Base(name)) }
	for name, file := range out {
		if err := os.WriteFile(staged(name), file, 0o666); err != nil {
			return "", err
		}
	}
	setAside, err = moveUnchecked(dir, out.names())
	if err != nil {
		return setAside, err
	}
	for _, name := range slices.Backward(out.names()) { // the plots before the pages that show them
		if err := os.Rename(staged(name), filepath.Join(dir, name)); err != nil {
			return setAside, err
		}
	}
	for _, path := range out.stale(dir) {
		if err := os.Remove(path); err != nil {
			return setAside, err
		}
	}
	return setAside, nil
}

// moveUnchecked moves those of the named files that have no checksum into a new
// folder, which it makes only if there are any.
func moveUnchecked(dir string, names []string) (folder string, err error) {
	names = slices.DeleteFunc(names, func(name string) bool { return stateOf(dir, name) != unchecked })
	if len(names) == 0 {
		return "", nil
	}
	folder, err = os.MkdirTemp(dir, "report-earlier-")
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(folder, figureDir), 0o777); err != nil {
		return folder, err
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(folder, name)); err != nil {
			return folder, err
		}
	}
	return folder, nil
}

// Check returns an error unless a folder holds this report's RESULTS.md and SVG files.
func (r *Report) Check(dir string) error {
	out, err := r.files()
	if err != nil {
		return err
	}
	delete(out, htmlFile)
	differ := out.stale(dir)
	for _, name := range out.names() {
		path := filepath.Join(dir, name)
		old, err := os.ReadFile(path)
		if err != nil || !bytes.Equal(old, out[name]) {
			differ = append(differ, path)
		}
	}
	if differ != nil {
		return fmt.Errorf("%s out of date, such as %s; write the report again",
			plural(len(differ), "file is", "files are"), differ[0])
	}
	return nil
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
