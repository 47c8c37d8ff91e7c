package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench/benchtest"
	"github.com/cellbench/cellbench/cli"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestExp(t *testing.T) { kerneltest.Conform(t, exp.Kernel, "blocks=7/spes=2") }

func BenchmarkExp(b *testing.B) { benchtest.Run(b, exp) }

// TestThePagesCommands runs each "go run ." line of the page.
func TestThePagesCommands(t *testing.T) {
	page := readPage(t)
	t.Chdir(t.TempDir())
	for command, want := range map[string]struct{ prints, writes string }{
		"run":    {prints: "output verified"},
		"sweep":  {prints: "buffered", writes: "scaling.svg"},
		"timing": {prints: "even pipe"},
		"report": {prints: "Wrote", writes: "report/index.html"},
	} {
		line := regexp.MustCompile(`(?m)^go run \. (` + command + ` .*)$`).FindStringSubmatch(page)
		if line == nil {
			t.Fatalf("the page does not show %s", command)
		}
		var out strings.Builder
		status := cli.Run(t.Context(), strings.Fields(line[1]), &out, &out, exp)
		if status != 0 || !strings.Contains(out.String(), want.prints) {
			t.Errorf("%s ends with status %d, and prints\n%s", line[0], status, &out)
		}
		_, err := os.Stat(want.writes)
		if want.writes != "" && err != nil {
			t.Errorf("%s: %v", line[0], err)
		}
	}
}

func TestEachVariantHasABenchmark(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$", "-test.bench=.").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, variant := range exp.Kernel.Variants {
		row := regexp.MustCompile(`(?m)^BenchmarkExp/variant=` + variant + `/spes=6/.* cell-ns/op`)
		if !row.Match(out) {
			t.Errorf("%s has no modelled time in\n%s", variant, out)
		}
	}
}
