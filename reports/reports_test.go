package reports

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
)

func ExampleSelect() {
	rows, _ := Select("gemm/case=atb/variant=simd/spes=4,6")
	for _, r := range rows {
		fmt.Println(r.Experiment, r.Value, r.Role)
	}
	// Output:
	// gemm/case=atb/variant=simd/spes=4 0.415497 predict
	// gemm/case=atb/variant=simd/spes=6 0.27317 predict
}

func TestNovelDropsAFitAtOtherSPEs(t *testing.T) {
	row := func(name string, role data.Role, modelled float64) Comparison {
		return Comparison{data.Row{Experiment: name, Metric: "seconds", Value: 1, Role: role}, modelled}
	}
	all := []Comparison{row("k/variant=a/spes=1", data.Fit, 1), row("k/variant=a/spes=2", data.Predict, 1), row("k/variant=b/spes=2", data.Predict, 0.5)}
	if whole, fresh := ScoreOf(all, data.Predict), ScoreOf(novel(all), data.Predict); whole != (Score{2, 1, 0.25, 0.5}) || fresh != (Score{1, 0, 0.5, 0.5}) {
		t.Errorf("all predictions score %v, and the novel ones %v", whole, fresh)
	}
}

func TestReportIsRepeatable(t *testing.T) {
	var report *Report
	var renderings [2]map[string][]byte
	for i := range renderings {
		var err error
		if report, err = Build(t.Context(), Options{Studies: []string{"hardware"}}); err != nil {
			t.Fatal(err)
		}
		if renderings[i], err = report.files(); err != nil {
			t.Fatal(err)
		}
	}
	if !maps.EqualFunc(renderings[0], renderings[1], bytes.Equal) {
		t.Error("two reports differ")
	}
}

func TestInterruptedBuild(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Build(ctx, Options{Studies: []string{"gemm"}, Progress: func(int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPagesEscapeText(t *testing.T) {
	const text = "<script>`a<b`"
	s := &section{id: "s", title: text}
	s.Text("%s", text)
	s.Table(text, "", table.Table{Header: []string{text}, Rows: [][]string{{text}}})
	files, err := (&Report{sections: []*section{s}}).files()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{htmlFile: "&lt;script&gt;<code>a&lt;b</code>", markdownFile: "\\<script\\>`a<b`"} {
		if page := string(files[name]); strings.Contains(page, "<script>") || !strings.Contains(page, want) {
			t.Errorf("%s is\n%s", name, page)
		}
	}
}
