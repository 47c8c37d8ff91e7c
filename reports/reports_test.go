package reports

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/table"
)

func TestReportIsRepeatable(t *testing.T) {
	var report *Report
	var renderings [2]map[string][]byte
	for i := range renderings {
		var err error
		report, err = Build(t.Context(), Options{Studies: []string{"hardware"}})
		if err != nil {
			t.Fatal(err)
		}
		renderings[i], err = report.files()
		if err != nil {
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
	_, err := Build(ctx, Options{Studies: []string{"gemm"}, Progress: func(int, int) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnExpiredDeadlineIsNotARefusedRun(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	s := &section{source: &source{runner: bench.NewRunner(ctx, cellmodel.Fast)}}
	err := s.build(func(s *section) { new(plainFindings).findScaling(s.source, bench.Catalogue[0], 2) })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestPagesEscapeText(t *testing.T) {
	const text = "<script>`a<b`"
	s := &section{source: &source{id: "s"}, title: text}
	s.Text(text)
	s.Table(text, "", table.Table{Header: []string{text}, Rows: [][]string{{text}}})
	files, err := (&Report{sections: []*section{s}}).files()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		htmlFile:     "&lt;script&gt;<code>a&lt;b</code>",
		markdownFile: "\\<script\\>`a<b`",
	} {
		page := string(files[name])
		if strings.Contains(page, "<script>") || !strings.Contains(page, want) {
			t.Errorf("%s is\n%s", name, page)
		}
	}
}

func BenchmarkReport(b *testing.B) {
	longrun.Mark(b)
	run := func(name string, chosen ...string) {
		b.Run("study="+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Build(b.Context(), Options{Studies: chosen}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, st := range studies {
		run(st.id, st.id)
	}
	run("all")
}
