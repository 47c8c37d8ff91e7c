package reports

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// proseSample is the findings of the templates in this file.
var proseSample = struct {
	Gain                 float64
	Table, Ragged, Twins table.Table
	Rows                 comparisonSet
	Plot                 plots.Bars
}{
	Gain:   2.5,
	Table:  table.Table{Header: []string{"a", "b"}},
	Ragged: table.Table{Header: []string{"a", "b"}, Rows: [][]string{{"1"}}},
	Twins:  table.Table{Header: []string{"a", "b", "a"}},
	Rows:   comparisonSet{"k/spes=1", []Comparison{against100("k", data.Fit, 100)}},
	Plot:   plots.Bars{Title: "plot"},
}

func writeSample(text string) (*section, error) {
	files := fstest.MapFS{
		"prose/sample.tmpl": {Data: []byte(text)},
		"prose/common.tmpl": {Data: []byte(`{{define "gain"}}{{times .Gain}}{{end}}`)},
	}
	s := &section{source: &source{id: "sample"}}
	return s, s.build(func(s *section) { s.writeTemplate(files, "sample.tmpl", proseSample) })
}

func TestATemplateBecomesBlocks(t *testing.T) {
	s, err := writeSample(`
{{scorecard "published"}} One
{{scorecard "modelled"}} Two
{{scorecard "evidence"}} Three
{{scorecard "verdict"}} Four

It gains {{template "gain" .}},
  which is 100% true.

{{if lt .Gain 1.0}}It loses.{{end}}

{{heading}} Part
{{table .Table ""}} A table
of two lines

{{comparison .Rows}} Rows

{{claim "It gains" (holdsIf (gt .Gain 1.0))}}
By {{percent (change .Gain 2)}}.

{{explain "rng/role=bound"}} Because.

{{figure "file" .Plot}} A plot.

The end.`)
	if err != nil {
		t.Fatal(err)
	}
	rows := proseSample.Rows.table()
	want := []block{
		{Text: "It gains 2.50x, which is 100% true."},
		{Heading: "Part"},
		{Text: "A table of two lines", Table: &proseSample.Table, Command: "cellbench report --study sample"},
		{Text: "Rows", Table: &rows, Command: "cellbench compare k/spes=1"},
		{Text: "A plot.", Figure: proseSample.Plot, Name: "file"},
		{Text: "The end."},
	}
	if !reflect.DeepEqual(s.blocks, want) {
		t.Errorf("got the blocks\n%+v\nwant\n%+v", s.blocks, want)
	}
	if s.headline != (headline{"One", "Two", "Three", "Four"}) {
		t.Errorf("the headline is %+v", s.headline)
	}
	if len(s.claims) != 1 || s.claims[0] != (claim{"It gains", "By 25.0%.", holds}) {
		t.Errorf("the claims are %+v", s.claims)
	}
	if len(s.reasons) != 1 || s.reasons[0].text != "Because." || s.reasons[0].rows[0].Role != data.Bound {
		t.Errorf("the reasons are %+v", s.reasons)
	}
}

func TestAMistakeInATemplateEndsTheReport(t *testing.T) {
	for text, want := range map[string]string{
		`{{if}}`:                         "missing value",
		`{{.Loss}}`:                      "Loss",
		`{{scorecard "total"}} Text`:     "no column total",
		"{{heading}}\n\nText":            "has no text",
		`{{table .Ragged ""}} Text`:      "do not match its header",
		`{{table .Twins ""}} Text`:       `are called "a"`,
		`{{explain "gemm/spes=5"}} Text`: "nothing is published",
	} {
		_, err := writeSample(text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestList(t *testing.T) {
	for items, want := range map[string]string{"": "", "a": "a", "a b": "a and b", "a b c": "a, b and c"} {
		got := list(strings.Fields(items))
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
