package reports

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/table"
)

// checkReplaceable returns an error if dir cannot be written, or if the user wrote or changed a named file in it.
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

// CheckDir returns an error if [Report.Save] could not write RESULTS.md and index.html in dir. A command can call it
// before spending time on building the report.
func CheckDir(dir string) error { return checkReplaceable(dir, markdownFile, htmlFile) }

// stale returns the paths of the SVG and PNG files that an earlier report left in dir, for plots that out does not
// have. It omits files that the user has changed.
func (out rendering) stale(dir string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, figureDir)) // a missing folder has no stale plots
	for _, entry := range entries {
		name := figureDir + "/" + entry.Name()
		svg := strings.TrimSuffix(name, filepath.Ext(name)) + ".svg"
		dropped := out[svg] == nil // out has an SVG for every plot, but not always a PNG
		if dropped && stateOf(dir, name) == unchanged {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// Save writes RESULTS.md, index.html and plots/figures in dir, with PNG files too if png is true. It removes an
// earlier report's plots that this report does not have. No file is replaced until all have been written.
//
// Save replaces or removes only files that a report wrote and that nobody has changed, as their checksums show. If a
// file of the user's is in its way, it returns an error. Older versions of cellbench wrote files without checksums.
// Save moves any of those that are in its way into a new folder. It returns that folder's path as setAside, or "" if it
// moved nothing.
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

// save writes the files in a staging folder, and then moves them into dir. [files.Write] would not do, because it
// replaces each file before the next is written. The results are those of [Report.Save].
func (out rendering) save(dir string) (setAside string, err error) {
	if err := os.MkdirAll(filepath.Join(dir, figureDir), 0o777); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(dir, ".report")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	// No two files of a report have the same base name, so the staging folder needs no subfolder.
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
	// The names are sorted, and the plots' come last. Going backwards puts the plots in place before the pages that
	// show them.
	for _, name := range slices.Backward(out.names()) {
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

// moveUnchecked moves those of the named files that a report wrote without a checksum into a new folder within dir, and
// returns the folder's path. If there are no such files, it creates no folder and returns "".
func moveUnchecked(dir string, names []string) (folder string, err error) {
	var toMove []string
	for _, name := range names {
		if stateOf(dir, name) == unchecked {
			toMove = append(toMove, name)
		}
	}
	if toMove == nil {
		return "", nil
	}
	folder, err = os.MkdirTemp(dir, "report-earlier-")
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(folder, figureDir), 0o777); err != nil {
		return folder, err
	}
	for _, name := range toMove {
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(folder, name)); err != nil {
			return folder, err
		}
	}
	return folder, nil
}

// Check returns an error unless dir holds this report's RESULTS.md and SVG files, and no stale plots. It ignores
// index.html, which is not kept in git.
func (r *Report) Check(dir string) error {
	out, err := r.files()
	if err != nil {
		return err
	}
	delete(out, htmlFile)
	outOfDate := out.stale(dir)
	for _, name := range out.names() {
		path := filepath.Join(dir, name)
		old, err := os.ReadFile(path)
		if err != nil || !bytes.Equal(old, out[name]) {
			outOfDate = append(outOfDate, path)
		}
	}
	if outOfDate != nil {
		return fmt.Errorf("%s out of date, such as %s; write the report again",
			table.Plural(len(outOfDate), "file is", "files are"), outOfDate[0])
	}
	return nil
}
