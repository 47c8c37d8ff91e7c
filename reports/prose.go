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

// proseFiles hold all the words of the report, in a template for each section.
//
// A template is plain paragraphs with blank lines between them. Line ends within
// a paragraph are spaces. A paragraph that starts with one of these actions is not
// printed, but becomes the action's text:
//
//	{{heading}} The heading of a subsection
//	{{figure "file-name" .Plot}} The plot's caption.
//	{{table .Table "sweep gemm/spes=1..6"}} The caption. The command regenerates the table; "" is this study's.
//	{{comparison .Rows}} The caption of the table of [section.Beside].
//	{{claim "What the paper says" .Verdict}} The evidence.
//	{{explain "tdfir/case=set2"}} The cause of any miss among the rows of a filter.
//	{{scorecard "published"}} That cell of the study's headline; also "modelled", "evidence" and "verdict".
//
// Numbers are spelt by the functions in [spellings], and common.tmpl defines the
// phrases that studies share.
//
//go:embed prose/*.tmpl
var proseFiles embed.FS

// spellings are the functions with which a template computes and spells values.
var spellings = template.FuncMap{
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
	"change":      func(to, from float64) float64 { return to/from - 1 },
	"holdsIf":     holdsIf,
	"fittedIf":    fittedIf,
	"notTestable": func() verdict { return notTestable },
	"list":        list,
}

// list spells items as "a, b and c".
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Write appends the blocks of the section's template, which is given the
// study's findings: a struct of the numbers, tables and plots that it shows.
func (s *section) Write(findings any) { s.writeTemplate(proseFiles, s.id+".tmpl", findings) }

func (s *section) writeTemplate(files fs.FS, name string, findings any) {
	w := &proseWriter{section: s}
	t := template.New(name).Funcs(spellings).Funcs(w.actions())
	t, err := t.ParseFS(files, "prose/"+name, "prose/common.tmpl")
	s.Check(err)
	s.Check(t.Execute(&w.text, findings))
	w.flush()
}

// A proseWriter turns a template's output into blocks.
type proseWriter struct {
	*section
	text strings.Builder // written since the last action
	// take receives the first paragraph of text. It is nil before the first action.
	take func(paragraph string)
}

// actions are the functions that take a paragraph; see [proseFiles].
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

// begin hands the next paragraph to take. It returns the action's output, which is nothing.
func (w *proseWriter) begin(take func(paragraph string)) string {
	w.flush()
	w.take = take
	return ""
}

var blankLine = regexp.MustCompile(`\n\s*\n`)

// flush gives the last action the paragraph that follows it, and appends any further ones as text.
func (w *proseWriter) flush() {
	for i, lines := range blankLine.Split(w.text.String(), -1) {
		paragraph := strings.Join(strings.Fields(lines), " ")
		followsAction := i == 0 && w.take != nil
		switch {
		case followsAction && paragraph == "":
			w.Check(errors.New("an action in its template has no text; a blank line may have come between them"))
		case followsAction:
			w.take(paragraph)
		case paragraph != "":
			w.Text(paragraph)
		}
	}
	w.text.Reset()
}
