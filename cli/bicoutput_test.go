package cli

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/kernels/bic"
)

func TestEvaluateEscapesTheNamesOfFiles(t *testing.T) {
	const name, escaped = "a\x1b[2J.pgm", `a\x1b[2J.pgm`
	var out strings.Builder
	e := &env{stdout: &out}
	c := bicEvaluateCmd{bicOutputFlags: bicOutputFlags{Format: "table"}}
	c.describe(e, &bic.Album{Strays: []string{name}}, bic.Split{})
	ranking := bic.Ranking{Probe: name, Matches: []bic.Match{{Name: name}}}
	if err := c.show(e, bic.Identification{Rankings: []bic.Ranking{ranking}}); err != nil {
		t.Fatal(err)
	}
	if strings.Count(out.String(), escaped) != 3 {
		t.Errorf("the skipped file, the probe and the match are not all escaped in %q", out.String())
	}
}
