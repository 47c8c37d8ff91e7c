package reports

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"testing"
)

var updateReadme = flag.Bool("update-readme", false, "copy the scorecard from RESULTS.md into README.md")

// tableUnder finds the first table after a heading of the second level.
func tableUnder(t *testing.T, path, heading string) (page, found []byte) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	match := regexp.MustCompile(`(?m)^## ` + heading + `\n(?:[^|#\n].*\n|\n)*((?:\|.*\n)+)`).FindSubmatch(page)
	if match == nil {
		t.Fatalf("%s has no table under %q", path, heading)
	}
	return page, match[1]
}

// The committed report is checked against a fresh one, so this keeps the README current.
func TestReadmeHasTheScorecard(t *testing.T) {
	const readmePath = "../README.md"
	_, scorecard := tableUnder(t, "../"+markdownFile, "Scorecard")
	readme, quoted := tableUnder(t, readmePath, "Results")
	switch {
	case bytes.Equal(quoted, scorecard):
	case *updateReadme:
		if err := os.WriteFile(readmePath, bytes.Replace(readme, quoted, scorecard, 1), 0o666); err != nil {
			t.Fatal(err)
		}
	default:
		t.Error("the README's scorecard is not the report's; " +
			"run: make report && go test ./reports -run Readme -update-readme")
	}
}
