package reports

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// A block is one element of a section: a heading, a paragraph, a table or a figure. Only the fields of its kind are
// set.
type block struct {
	Heading string
	Text    string // a paragraph, or the caption of a table or figure

	Table   *table.Table
	Command string // the command line that regenerates the table

	Figure plots.Figure
	Name   string // the name of the figure's file, without an extension
	svg    []byte // set by [section.draw]
}

// Heading starts a subsection.
func (s *section) Heading(text string) { s.blocks = append(s.blocks, block{Heading: text}) }

// Text appends a paragraph.
func (s *section) Text(paragraph string) { s.blocks = append(s.blocks, block{Text: paragraph}) }

// Table appends a table. arguments are those with which cellbench regenerates the table. If they are empty, the
// table shows the command that writes this whole section.
func (s *section) Table(caption, arguments string, t table.Table) {
	s.checkColumns(caption, t)
	program := cmp.Or(s.program, "cellbench")
	arguments = cmp.Or(arguments, "report --study "+s.id)
	s.blocks = append(s.blocks, block{Text: caption, Table: &t, Command: program + " " + arguments})
}

// checkColumns ends the report if a row of t is not as wide as the header, or if two columns have the same name.
func (s *section) checkColumns(caption string, t table.Table) {
	if slices.ContainsFunc(t.Rows, func(row []string) bool { return len(row) != len(t.Header) }) {
		s.Check(fmt.Errorf("the rows of %q do not match its header", caption))
	}
	for i, name := range t.Header {
		if slices.Contains(t.Header[:i], name) {
			s.Check(fmt.Errorf("two columns of %q are called %q", caption, name))
		}
	}
}

// Figure appends a figure. name, such as "gemm-scaling", becomes the name of the figure's file.
func (s *section) Figure(name, caption string, f plots.Figure) {
	s.blocks = append(s.blocks, block{Text: caption, Figure: f, Name: name})
}

// draw renders the section's figures as SVG.
func (s *section) draw() {
	for i, b := range s.blocks {
		if b.Figure == nil {
			continue
		}
		var svg bytes.Buffer
		if err := plots.WriteSVG(&svg, b.Figure); err != nil {
			s.Check(fmt.Errorf("figure %s: %w", b.Name, err))
		}
		s.blocks[i].svg = svg.Bytes()
	}
}
