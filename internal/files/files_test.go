package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func put(path, text string) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	got, err := ReadText(path)
	if err != nil || got != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	must(t, put(path, "old"))
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		w.Write(make([]byte, 1<<20))
		return broken
	})
	if err != broken {
		t.Errorf("got %v, want fill's error", err)
	}
	holds(t, path, "old")
	entries, _ := os.ReadDir(dir)
	if len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestWriteKeepsModeLinkAndStream(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes, links and /dev/fd")
	}
	dir := t.TempDir()
	path, link := filepath.Join(dir, "out"), filepath.Join(dir, "link")
	must(t, put(path, "old"))
	must(t, os.Chmod(path, 0o660))
	must(t, os.Symlink("out", link))
	must(t, put(link, "new"))
	holds(t, path, "new")
	info, _ := os.Stat(path)
	if info.Mode() != 0o660 {
		t.Errorf("mode is %v, want 0660", info.Mode())
	}
	if Distinct(link, "missing", path) == nil {
		t.Error("Distinct took a link to the input")
	}

	stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer stream.Close()
	must(t, put(fmt.Sprint("/dev/fd/", stream.Fd()), ", more"))
	holds(t, path, "new, more")
	must(t, put(os.DevNull, "gone"))
}

func TestSameOutputFollowsLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links")
	}
	t.Chdir(t.TempDir())
	must(t, put("old", "text"))
	must(t, os.Mkdir("other", 0o777))
	must(t, os.Symlink("old", "link"))
	must(t, os.Symlink(".", "here"))
	must(t, os.Symlink("../new", "other/dangling"))
	must(t, os.Symlink("loop", "loop"))
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"new", "./new", true},
		{"new", "here/new", true},
		{"old", "link", true},
		{"new", "other/dangling", true},
		{"new", "loop", false},
		{"new", "other/new", false},
		{"new", "old", false},
	} {
		if got := SameOutput(c.a, c.b); got != c.want {
			t.Errorf("SameOutput(%q, %q) = %v", c.a, c.b, got)
		}
	}
}

func TestReadText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	for _, saved := range []string{
		"é\n", "é\r\n", "é\r", "\xef\xbb\xbfé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n",
	} {
		must(t, put(path, saved))
		holds(t, path, "é\n")
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	path, locked := filepath.Join(dir, "in"), filepath.Join(dir, "locked")
	must(t, put(path, "12345"))
	must(t, os.WriteFile(locked, nil, 0o444))
	must(t, Distinct(filepath.Join(dir, "new"), path))
	must(t, Distinct(locked, path))
	_, tooLong := Read(path, 4)
	_, missing := ReadText(path + "x")
	for want, err := range map[string]error{
		"over the limit":    tooLong,
		"cannot read":       missing,
		"is a folder":       put(dir, ""),
		"read-only":         put(locked, ""),
		"create the folder": put(filepath.Join(dir, "a", "b"), ""),
		"would overwrite":   Distinct(dir+"/./in", path),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !errors.Is(missing, fs.ErrNotExist) {
		t.Errorf("%v hides its cause", missing)
	}
}

// The system calls a removed working folder missing, as it does /proc, although Stat finds it.
func TestFolderThatTakesNoFiles(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a working folder that can be removed while in use")
	}
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.Remove(dir))
	for _, err := range []error{CheckWritable("out"), put("out", "")} {
		want := "a file cannot be made in ."
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckWritableAgreesWithWrite(t *testing.T) {
	dir := t.TempDir()
	old, locked := filepath.Join(dir, "old"), filepath.Join(dir, "locked")
	must(t, put(old, "old"))
	must(t, os.WriteFile(locked, nil, 0o444))
	for _, path := range []string{"", dir, locked, filepath.Join(dir, "a", "b"), filepath.Join(old, "b")} {
		early, late := CheckWritable(path), put(path, "")
		if early == nil || fmt.Sprint(early) != fmt.Sprint(late) {
			t.Errorf("%q: the check says %v, and the write %v", path, early, late)
		}
	}
	for _, path := range []string{old, filepath.Join(dir, "new"), os.DevNull} {
		must(t, CheckWritable(path))
	}
	holds(t, old, "old")
	entries, _ := os.ReadDir(dir)
	if len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}
