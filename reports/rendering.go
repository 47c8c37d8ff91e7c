package reports

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/plots"
)

// A rendering holds the stamped files of a report, by path within its folder.
type rendering map[string][]byte

func (out rendering) add(name string, contents []byte) { out[name] = stamped(name, contents) }

func (out rendering) names() []string { return slices.Sorted(maps.Keys(out)) }

// files makes the pages and the SVG files.
func (r *Report) files() (rendering, error) {
	out := rendering{}
	for b := range r.figures {
		name := figureDir + "/" + b.Name + ".svg"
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

// renderPNG adds a PNG file of every plot. If all is false, it adds only those that
// an earlier report left in dir, so that no PNG is older than its SVG.
func (r *Report) renderPNG(out rendering, dir string, all bool) error {
	for b := range r.figures {
		name := figureDir + "/" + b.Name + ".png"
		if !all && stateOf(dir, name) != unchanged {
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
