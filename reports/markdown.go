package reports

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/cellbench/cellbench/internal/table"
)

// markdown returns the contents of RESULTS.md.
func (r *Report) markdown() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# %s\n\n%s\n", table.Markdown(r.title), table.Markdown(r.preface))
	for i, s := range r.sections {
		fmt.Fprintf(&out, "\n## %s\n", table.Markdown(s.title))
		for _, b := range s.blocks {
			out.WriteString("\n")
			if err := b.writeMarkdown(&out); err != nil {
				return nil, err
			}
		}
		if i == 0 && r.contents { // the contents follow the opening section, and list the others
			writeContents(&out, r.sections[1:])
		}
	}
	return out.Bytes(), nil
}

// writeContents writes a table of contents, with a link to each of the sections.
func writeContents(out *bytes.Buffer, sections []*section) {
	out.WriteString("\n## Contents\n\n")
	for _, s := range sections {
		fmt.Fprintf(out, "- [%s](#%s)\n", table.Markdown(s.title), slug(s.title))
	}
}

// writeMarkdown writes one block. A table's caption and command go above the table, and a figure's caption goes below
// the figure.
func (b block) writeMarkdown(out *bytes.Buffer) error {
	text := table.Markdown(b.Text)
	switch {
	case b.Heading != "":
		fmt.Fprintf(out, "### %s\n", table.Markdown(b.Heading))
	case b.Table != nil:
		fmt.Fprintf(out, "**%s** (`%s`)\n\n", strings.TrimSuffix(text, "."), b.Command)
		return b.Table.WriteMarkdown(out)
	case b.Figure != nil:
		fmt.Fprintf(out, "![%s](%s)\n\n%s\n", b.Name, b.figureFile(".svg"), text)
	default:
		fmt.Fprintln(out, text)
	}
	return nil
}

// notInSlug matches any character but a letter, a digit, a space, an underscore or a hyphen.
var notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)

// slug returns the anchor that Markdown viewers give a heading.
func slug(heading string) string {
	kept := notInSlug.ReplaceAllString(strings.ToLower(heading), "")
	return strings.ReplaceAll(kept, " ", "-")
}
