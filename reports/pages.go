package reports

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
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
		if i == 0 && r.contents {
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

func (b block) writeMarkdown(out *bytes.Buffer) error {
	text := table.Markdown(b.Text)
	switch {
	case b.Heading != "":
		fmt.Fprintf(out, "### %s\n", table.Markdown(b.Heading))
	case b.Table != nil:
		fmt.Fprintf(out, "**%s** (`%s`)\n\n", strings.TrimSuffix(text, "."), b.Command)
		return b.Table.WriteMarkdown(out)
	case b.Figure != nil:
		fmt.Fprintf(out, "![%s](%s/%s.svg)\n\n%s\n", b.Name, figureDir, b.Name, text)
	default:
		fmt.Fprintln(out, text)
	}
	return nil
}

var notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)

// slug returns the anchor that Markdown viewers give a heading.
func slug(heading string) string {
	kept := notInSlug.ReplaceAllString(strings.ToLower(heading), "")
	return strings.ReplaceAll(kept, " ", "-")
}

//go:embed page.html
var pageTemplate string

// inline escapes text for HTML, and turns each span in backquotes into a code element.
func inline(text string) template.HTML {
	spans := table.Spans(text)
	for i, span := range spans {
		spans[i] = template.HTMLEscapeString(span)
		if i%2 == 1 { // text and code alternate
			spans[i] = "<code>" + spans[i] + "</code>"
		}
	}
	return template.HTML(strings.Join(spans, ""))
}

// html returns the contents of index.html, with the plots embedded as SVG.
func (r *Report) html() ([]byte, error) {
	type part struct {
		ID, Title string
		Blocks    []block
	}
	page := struct {
		Title, Preface string
		Sections       []part
	}{Title: r.title, Preface: r.preface}
	for _, s := range r.sections {
		page.Sections = append(page.Sections, part{ID: s.id, Title: s.title, Blocks: s.blocks})
	}
	functions := template.FuncMap{
		"inline": inline,
		"svg":    func(b block) template.HTML { return template.HTML(b.svg) },
	}
	t := template.Must(template.New("page").Funcs(functions).Parse(pageTemplate))
	out := new(bytes.Buffer)
	err := t.Execute(out, page)
	return out.Bytes(), err
}
