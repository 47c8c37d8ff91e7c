package reports

import (
	"bytes"
	"os"
	"regexp"
	"testing"
)

// The committed report is checked against a fresh one, so this keeps the README current.
func TestReadmeQuotesTheReport(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	results, err := os.ReadFile("../" + markdownFile)
	if err != nil {
		t.Fatal(err)
	}
	headline := regexp.MustCompile(`The model reproduces .* at worst\.`)
	if quoted := headline.Find(readme); quoted == nil || !bytes.Contains(results, quoted) {
		t.Errorf("the README says %q, and the report %q", quoted, headline.Find(results))
	}
}
