package cli

import (
	"os"
	"runtime"
	"strings"
	"testing"
)

// A file's name with a control character, and how the command must spell it.
const rawName, escapedName = "a\x1b[31m.s", `a\x1b[31m.s`

// enterFolderWithRawName moves to a new folder. In it, faces/rawName is assembly that calls an undefined routine.
func enterFolderWithRawName(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no control characters in a file's name")
	}
	t.Chdir(t.TempDir())
	if err := os.Mkdir("faces", 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("faces/"+rawName, []byte("f: brsl $0,nowhere\n bi $0\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

// checkEscaped fails the test unless text quotes the name, and only in its escaped form.
func checkEscaped(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, rawName) || !strings.Contains(text, escapedName) {
		t.Errorf("got %q, want the name only as %s", text, escapedName)
	}
}

func TestMessagesEscapeTheNamesOfFiles(t *testing.T) {
	enterFolderWithRawName(t)
	for name, args := range map[string][]string{
		"a name found in a folder": {"bic", "evaluate", "faces"},
		"a missing file":           {"exec", rawName},
		"a bad command line":       {"list", "gemm", rawName},
		"a warning":                {"timing", "faces/" + rawName},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			Run(t.Context(), args, &stdout, &stderr)
			checkEscaped(t, stderr.String())
		})
	}
}

func TestListingEscapesTheNamesOfFiles(t *testing.T) {
	enterFolderWithRawName(t)
	var stdout, stderr strings.Builder
	Run(t.Context(), []string{"timing", "faces/" + rawName}, &stdout, &stderr)
	checkEscaped(t, stdout.String())
}
