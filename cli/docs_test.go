package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A shellBlock's submatches are its commands, and any output that is shown right after.
var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

// TestCommandsInTheDocs runs each cellbench command in an sh block of the README
// and docs/*.md, in order, in a copy of docs/examples.
func TestCommandsInTheDocs(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	ran := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.CopyFS(".", os.DirFS(filepath.Join(root, "docs", "examples"))); err != nil {
				t.Fatal(err)
			}
			for _, block := range shellBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1) {
				var stdout, stderr strings.Builder
				for line := range strings.Lines(block[1]) {
					args, ok := strings.CutPrefix(line, "cellbench ")
					if !ok {
						continue
					}
					args, _, _ = strings.Cut(args, " #")
					args, _, _ = strings.Cut(args, " >")
					ran++
					if Run(t.Context(), strings.Fields(args), &stdout, &stderr) != 0 {
						t.Fatalf("%s%s", line, &stderr)
					}
				}
				if stdout.Len() > 0 && !strings.Contains(stdout.String(), block[2]) {
					t.Errorf("%sprints\n%s\nbut the page shows\n%s", block[1], &stdout, block[2])
				}
			}
		})
	}
	if ran == 0 {
		t.Error("the docs have no commands")
	}
}
