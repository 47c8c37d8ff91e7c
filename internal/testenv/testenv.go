// Package testenv has helpers for tests: it finds data files that are kept outside the repository, and runs
// property tests with a fixed seed.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Data returns the path of a file or folder under $CELLBENCH_TESTDATA, and
// skips the test when it is not there.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("CELLBENCH_TESTDATA")
	if dir == "" {
		t.Skipf("needs the outside file %s: set CELLBENCH_TESTDATA to the folder that holds it", name)
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the outside file %s: %v", name, err)
	}
	return path
}
