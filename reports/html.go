package reports

import (
	"bytes"
	_ "embed"
	"html/template"
	"strings"

	"github.com/cellbench/cellbench/internal/table"
)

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
	// The template can read only exported fields, which Report and section do not have.
	type pageSection struct {
		ID, Title string
		Blocks    []block
	}
	page := struct {
		Title, Preface string
		Sections       []pageSection
	}{Title: r.title, Preface: r.preface}
	for _, s := range r.sections {
		page.Sections = append(page.Sections, pageSection{ID: s.id, Title: s.title, Blocks: s.blocks})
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
