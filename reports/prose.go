package reports

import (
	"embed"
	"errors"
	"io/fs"
	"math"
	"regexp"
	"strings"
	"text/template"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// proseFiles holds the text of the report, as one template for each section.
//
// A template consists of plain paragraphs with blank lines between them. A line break within a paragraph counts as a
// space. A paragraph that starts with one of these actions is not printed as a paragraph. It becomes the heading,
// caption or other text that the action needs:
//
//	{{heading}} The heading of a subsection
//	{{figure "file-name" .Plot}} The plot's caption.
//	{{table .Table "sweep gemm/spes=1..6"}} The table's caption. For the quoted command, see [section.Table].
//	{{comparison .Rows}} The caption of the table of a [comparisonSet].
//	{{claim "What the paper says" .Verdict}} The evidence.
//	{{explain "tdfir/case=set2"}} Why the rows that the filter matches may miss; see [section.Explain].
//	{{scorecard "published"}} The study's cell in that column, or in "modelled", "evidence" or "verdict".
//
// A template can also call the functions in [templateFuncs], and use the phrases that common.tmpl defines.
//
//go:embed prose/*.tmpl
var proseFiles embed.FS

// templateFuncs holds the functions with which a template formats numbers, does arithmetic and reaches verdicts.
var templateFuncs = template.FuncMap{
	"number":      table.Number,
	"digits":      func(digits int, v float64) string { return table.Digits(v, digits) },
	"count":       table.Count[int],
	"seconds":     table.Seconds,
	"si":          func(unit string, v float64) string { return table.SI(v, unit) },
	"percent":     table.Percent,
	"signed":      table.Signed,
	"times":       table.Times,
	"abs":         math.Abs,
	"ratio":       func(a, b float64) float64 { return a / b },
	"change":      relativeChange,
	"holds":       func() verdict { return holds },
	"holdsIf":     holdsIf,
	"fittedIf":    fittedIf,
	"notTestable": func() verdict { return notTestable },
	"list":        list,
}

// list joins items as in "a, b and c".
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Write executes the section's template, prose/ID.tmpl, and appends the resulting blocks. findings is the template's
// data: a struct of the numbers, tables and plots that the template shows.
func (s *section) Write(findings any) { s.writeTemplate(proseFiles, s.id+".tmpl", findings) }

// writeTemplate is like Write, for the template prose/name in files.
func (s *section) writeTemplate(files fs.FS, name string, findings any) {
	w := &proseWriter{section: s}
	t := template.New(name).Funcs(templateFuncs).Funcs(w.actions())
	t, err := t.ParseFS(files, "prose/"+name, "prose/common.tmpl")
	s.Check(err)
	err = t.Execute(&w.text, findings)
	s.Check(err)
	w.flush()
}

// A proseWriter turns a template's output into blocks. An action such as {{figure}} runs before the template has
// written the action's paragraph. So the action leaves a callback, and the next flush passes the paragraph to that
// callback.
type proseWriter struct {
	*section
	text strings.Builder // the template's output since the last action
	// pending is the last action's callback, which receives the first paragraph of text. It is nil before the
	// first action.
	pending func(paragraph string)
}

// actions returns the template functions that consume the paragraph after them; see [proseFiles].
func (w *proseWriter) actions() template.FuncMap {
	return template.FuncMap{
		"heading": func() string { return w.begin(w.Heading) },
		"figure": func(name string, f plots.Figure) string {
			return w.begin(func(caption string) { w.Figure(name, caption, f) })
		},
		"table": func(t table.Table, command string) string {
			return w.begin(func(caption string) { w.Table(caption, command, t) })
		},
		"comparison": func(c comparisonSet) string {
			return w.begin(func(caption string) { w.Table(caption, c.command(), c.table()) })
		},
		"claim": func(words string, v verdict) string {
			return w.begin(func(evidence string) { w.Claim(words, v, evidence) })
		},
		"explain": func(filter string) string {
			return w.begin(func(cause string) { w.Explain(filter, cause) })
		},
		"scorecard": func(column string) string {
			cell := w.headline.cell(column)
			if cell == nil {
				w.Check(errors.New("the scorecard has no column " + column))
			}
			return w.begin(func(text string) { *cell = text })
		},
	}
}

// begin finishes the previous action, and arranges for take to receive the next paragraph. It returns "", so that the
// action prints nothing.
func (w *proseWriter) begin(take func(paragraph string)) string {
	w.flush()
	w.pending = take
	return ""
}

var blankLine = regexp.MustCompile(`\n\s*\n`)

// flush splits the buffered output into paragraphs. The first goes to the pending action, if there is one, and the
// others are appended to the section as text.
func (w *proseWriter) flush() {
	for i, lines := range blankLine.Split(w.text.String(), -1) {
		paragraph := strings.Join(strings.Fields(lines), " ")
		followsAction := i == 0 && w.pending != nil
		switch {
		case followsAction && paragraph == "":
			w.Check(errors.New("an action in its template has no text; a blank line may have come between them"))
		case followsAction:
			w.pending(paragraph)
		case paragraph != "":
			w.Text(paragraph)
		}
	}
	w.text.Reset()
}
