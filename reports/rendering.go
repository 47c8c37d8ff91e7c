package reports

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/plots"
)

// The files of a report, within its folder.
const (
	markdownFile = "RESULTS.md"
	htmlFile     = "index.html"
	figureDir    = "plots/figures"
)

// figureFile returns the path of a figure's file within the report's folder. extension is ".svg" or ".png".
func (b block) figureFile(extension string) string { return figureDir + "/" + b.Name + extension }

// A rendering holds the contents of a report's files, indexed by their paths within the report's folder. The contents
// include their stamps; see stamp.go.
type rendering map[string][]byte

func (out rendering) add(name string, contents []byte) { out[name] = stamped(name, contents) }

func (out rendering) names() []string { return slices.Sorted(maps.Keys(out)) }

// files renders RESULTS.md, index.html and an SVG file for each plot.
func (r *Report) files() (rendering, error) {
	out := rendering{}
	for b := range r.figures {
		name := b.figureFile(".svg")
		if out[name] != nil {
			return nil, fmt.Errorf("two plots are named %s", b.Name)
		}
		out.add(name, b.svg)
	}
	markdown, err := r.markdown()
	if err != nil {
		return nil, err
	}
	out.add(markdownFile, markdown)
	html, err := r.html()
	if err != nil {
		return nil, err
	}
	out.add(htmlFile, html)
	return out, nil
}

// renderPNG adds PNG files of the plots to out. If all is true, it adds one for every plot. Otherwise it adds one
// only to replace a PNG that an earlier report left in dir and that nobody has changed, since that PNG would be out of
// date beside the new SVG.
func (r *Report) renderPNG(out rendering, dir string, all bool) error {
	for b := range r.figures {
		name := b.figureFile(".png")
		wanted := all || stateOf(dir, name) == unchanged
		if !wanted {
			continue
		}
		var png bytes.Buffer
		if err := plots.WritePNG(&png, b.Figure); err != nil {
			return err
		}
		out.add(name, png.Bytes())
	}
	return nil
}

// figures yields the blocks that are plots.
func (r *Report) figures(yield func(block) bool) {
	for _, s := range r.sections {
		for _, b := range s.blocks {
			if b.Figure != nil && !yield(b) {
				return
			}
		}
	}
}
