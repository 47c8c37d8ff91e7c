package reports

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/plots"
)

// reportOf is a report with one small plot for each name.
func reportOf(names ...string) *Report {
	s := &section{source: &source{id: "s"}, title: "Plots"}
	for _, name := range names {
		bars := plots.Bars{Title: name, Groups: []string{"a"}, Series: []plots.Series{{Values: []float64{1}}}}
		s.blocks = append(s.blocks, block{Name: name, Figure: bars})
	}
	s.draw()
	return &Report{sections: []*section{s}}
}

// A reportDir is a folder for a test's reports.
type reportDir struct {
	*testing.T
	path string
}

func newReportDir(t *testing.T) reportDir { return reportDir{t, t.TempDir()} }

func (d reportDir) save(r *Report, png bool) (setAside string) {
	d.Helper()
	setAside, err := r.Save(d.path, png)
	if err != nil {
		d.Fatal(err)
	}
	return setAside
}

// read returns "" for a file that is absent.
func (d reportDir) read(name string) string {
	file, _ := os.ReadFile(filepath.Join(d.path, name))
	return string(file)
}

func (d reportDir) write(name, contents string) {
	d.Helper()
	if err := os.WriteFile(filepath.Join(d.path, name), []byte(contents), 0o666); err != nil {
		d.Fatal(err)
	}
}

func TestSaveRemovesOnlyItsOwnUnchangedPlots(t *testing.T) {
	const in = figureDir + "/"
	d := newReportDir(t)
	d.save(reportOf("kept", "dropped", "edited"), true)
	users := map[string]string{
		in + "copy.svg":   d.read(in + "dropped.svg"),
		in + "copy.png":   d.read(in + "dropped.png"),
		in + "edited.svg": d.read(in+"edited.svg") + "\n",
		in + "older.svg":  "<!-- " + signature + " -->\n<svg/>",
		in + "mine.svg":   "<svg/>",
	}
	for name, contents := range users {
		d.write(name, contents)
	}
	smaller := reportOf("kept")
	if smaller.Check(d.path) == nil {
		t.Error("another report passes the check")
	}
	d.save(smaller, false)
	if err := smaller.Check(d.path); err != nil {
		t.Error(err)
	}
	for name, contents := range users {
		if d.read(name) != contents {
			t.Errorf("%s was lost", name)
		}
	}
	if d.read(in+"dropped.svg") != "" || d.read(in+"dropped.png") != "" {
		t.Error("a plot of the earlier report remains")
	}
	if _, err := png.Decode(strings.NewReader(d.read(in + "kept.png"))); err != nil {
		t.Errorf("kept.png: %v", err)
	}
}

func TestSaveReplacesNothingIfAChangedFileIsInTheWay(t *testing.T) {
	for _, name := range []string{markdownFile, htmlFile, figureDir + "/a.svg", figureDir + "/a.png"} {
		d := newReportDir(t)
		d.save(reportOf("a"), true)
		for _, contents := range []string{d.read(name) + " ", "mine", ""} {
			d.write(name, contents)
			_, err := reportOf("a", "b").Save(d.path, true)
			if err == nil || !strings.Contains(err.Error(), filepath.Base(name)) {
				t.Errorf("%s: got %v, want a refusal", name, err)
			}
			if d.read(name) != contents || d.read(figureDir+"/b.svg") != "" {
				t.Errorf("%s: the refusal changed the folder", name)
			}
		}
	}
}

func TestSaveKeepsItsPNGUpToDate(t *testing.T) {
	const name = figureDir + "/a.png"
	d := newReportDir(t)
	d.save(reportOf("a"), true)
	before := d.read(name)
	changed := reportOf("another title", "b")
	changed.sections[0].blocks[0].Name = "a"
	d.save(changed, false)
	after := d.read(name)
	if after == "" || after == before {
		t.Error("the PNG was not redrawn")
	}
	if d.read(figureDir+"/b.png") != "" {
		t.Error("a new PNG was written unasked")
	}
}

func TestSaveSetsAsideAReportWithoutChecksums(t *testing.T) {
	const older = "<!-- Written by cellbench report. -->\nperhaps edited"
	d := newReportDir(t)
	folder := d.save(reportOf("a"), false)
	if folder != "" {
		t.Errorf("an empty folder gave %s", folder)
	}
	names := []string{markdownFile, htmlFile, figureDir + "/a.svg"}
	for _, name := range names {
		d.write(name, older)
	}
	if err := CheckDir(d.path); err != nil {
		t.Fatal(err)
	}
	folder = d.save(reportOf("a"), false)
	for _, name := range names {
		kept, _ := os.ReadFile(filepath.Join(folder, name))
		if !bytes.Equal(kept, []byte(older)) || stateOf(d.path, name) != unchanged {
			t.Errorf("%s was not both kept and written anew", name)
		}
	}
}
