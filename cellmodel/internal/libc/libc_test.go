package libc

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/boolean"
)

// A rig makes calls as the SPU's C library does.
type rig struct {
	*Process
	t     testing.TB
	free  uint32 // the next address for data
	reply Reply
	errno errno
	err   error
}

const (
	stopAt = 0x100
	argsAt = 0x200
)

func newRig(t testing.TB, input string, folder *os.Root) *rig {
	p := NewSystem(strings.NewReader(input), folder).NewProcess(make([]byte, 64<<10), func(int, int) {})
	t.Cleanup(func() { p.Close() })
	return &rig{Process: p, t: t, free: 0x1000}
}

// alloc returns the address of a new C string, with room to grow.
func (r *rig) alloc(text string) int {
	at := r.free
	copy(r.store[at:], text)
	r.free += uint32(len(text)+80) &^ 15
	return int(at)
}

func (r *rig) text(at int) string { return (&call{Process: r.Process}).text(uint32(at)) }
func (r *rig) word(at int) uint32 { return binary.BigEndian.Uint32(r.store[at:]) }

// A vaList is the variable arguments of a call.
type vaList []any

// putArgs gives each value a quadword. A string is passed by its address.
func (r *rig) putArgs(at int, args []any) {
	for _, arg := range args {
		slot := r.store[at:]
		switch v := arg.(type) {
		case int:
			binary.BigEndian.PutUint32(slot, uint32(v))
		case int64:
			binary.BigEndian.PutUint64(slot, uint64(v))
		case float64:
			binary.BigEndian.PutUint64(slot, math.Float64bits(v))
		case string:
			binary.BigEndian.PutUint32(slot, uint32(r.alloc(v)))
		case vaList:
			list := r.alloc(strings.Repeat("\x00", isa.Quadword*len(v)))
			r.putArgs(list, v)
			r.putArgs(at, []any{list, 0})
		}
		at += isa.Quadword
	}
}

// call calls a function by name, 1.5 seconds into the run.
func (r *rig) call(name string, args ...any) int {
	r.t.Helper()
	hasName := func(f function) bool { return f.name == name }
	stop := uint32(c99Stop)
	number := slices.IndexFunc(c99[:], hasName)
	if number < 0 {
		stop = posixStop
		number = slices.IndexFunc(posix[:], hasName)
	}
	r.putArgs(argsAt, args)
	binary.BigEndian.PutUint32(r.store[stopAt+4:], uint32(number<<24|argsAt))
	r.reply, r.err = r.Serve(stop, stopAt, 1500*time.Millisecond)
	r.errno = errno(r.word(argsAt + 12))
	return int(int32(r.word(argsAt)))
}

// expect fails the test unless a call succeeds with a result.
func (r *rig) expect(want int, name string, args ...any) {
	r.t.Helper()
	got := r.call(name, args...)
	if got != want || r.err != nil {
		r.t.Errorf("%s%v returns %d with errno %d, want %d; %v", name, args, got, r.errno, want, r.err)
	}
}

func (r *rig) expectText(at int, want string) {
	r.t.Helper()
	got := r.text(at)
	if got != want {
		r.t.Errorf("the string is %q, want %q", got, want)
	}
}

func TestStandardStreams(t *testing.T) {
	const in, out, errs = 1, 2, 3 // as FILEs
	r := newRig(t, "one\ntwo\n3 x", nil)
	buffer := r.alloc("")
	r.expect(buffer, "fgets", buffer, 64, in)
	r.expectText(buffer, "one\n")
	r.expect(buffer, "gets", buffer)
	r.expectText(buffer, "two")
	r.expect(1, "scanf", "%d ", vaList{buffer})
	r.expect(int('x'), "getchar")
	r.expect(eof, "fgetc", in)
	r.expect(1, "feof", in)
	r.expect(int('y'), "ungetc", int('y'), in)
	r.expect(1, "read", stdin, buffer, 8)

	r.expect(2, "puts", "a")
	r.expect(int('b'), "putchar", int('b'))
	r.expect(1, "fprintf", errs, "%c", vaList{int('c')})
	r.expect(2, "fwrite", "defg", 2, 2, out)
	r.expect(1, "write", stderr, "hi", 1)
	r.call("perror", "so", int(noFile))
	r.expect(eof, "fputs", "lost", in)
	r.expect(eof, "fputs", "lost", 40)
	want := "a\nbcdefghso: No such file or directory\n"
	if string(r.Output) != want {
		t.Errorf("the output is %q, want %q", r.Output, want)
	}
}

func openFolder(t *testing.T, path string) *os.Root {
	t.Helper()
	folder, err := os.OpenRoot(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { folder.Close() })
	return folder
}

func TestFiles(t *testing.T) {
	folder := openFolder(t, t.TempDir())
	r := newRig(t, "", folder)
	buffer := r.alloc("")
	r.expect(0, "fopen", "none", "r")
	if r.errno != noFile || r.reply.Warning != nil {
		t.Errorf("a missing file gives errno %d and the warning %v", r.errno, r.reply.Warning)
	}
	r.expect(0, "mkdir", "d", 0o755)
	file := r.call("fopen", "d/f", "wb+")
	r.expect(8, "fprintf", file, "%d apples", vaList{7})
	r.expect(0, "fseek", file, -6, io.SeekEnd)
	r.expect(1, "fread", buffer, 4, 2, file)
	r.expectText(buffer, "apples")
	r.call("rewind", file)
	r.expect(0, "feof", file)
	r.expect(1, "fscanf", file, "%d", vaList{buffer})
	r.expect(1, "ftell", file)
	r.expect(0, "fclose", file)
	r.expect(eof, "fclose", file)

	r.expect(0, "rename", "d/f", "g")
	descriptor := r.call("open", "g", 0x401) // to append
	r.expect(1, "write", descriptor, "!", 1)
	r.expect(eof, "read", descriptor, buffer, 1)
	r.expect(0, "fstat", descriptor, buffer)
	size := r.word(buffer + 28)
	if size != 9 {
		t.Errorf("fstat gives %d bytes", size)
	}
	r.expect(0, "fopen", "g", "wx")
	r.expect(eof, "unlink", "d")
	r.expect(0, "rmdir", "d")
	data, err := folder.ReadFile("g")
	if string(data) != "7 apples!" {
		t.Errorf("the file has %q; %v", data, err)
	}
	for r.call("fopen", "g", "r") != 0 {
	}
	if r.errno != tooManyFiles {
		t.Errorf("opening files without end gives errno %d", r.errno)
	}
}

func TestScanningAnUnreadableFileGivesEOF(t *testing.T) {
	r := newRig(t, "", openFolder(t, t.TempDir()))
	file := r.call("fopen", "f", "w")
	r.expect(eof, "fscanf", file, "%d", vaList{r.alloc("")})
	r.expect(1, "ferror", file)
}

func TestOnlyANewFolderCountsTowardsTheLimit(t *testing.T) {
	r := newRig(t, "", openFolder(t, t.TempDir()))
	r.system.written = MaxFileData - entrySize
	r.expect(0, "mkdir", "d", 0o777)
	r.expect(eof, "mkdir", "d", 0o777)
	r.call("mkdir", "e", 0o777)
	if r.err == nil {
		t.Error("a folder was made past the limit")
	}
}

func TestNoNameLeadsOutOfTheFolder(t *testing.T) {
	top := t.TempDir()
	inside, secret := filepath.Join(top, "inside"), filepath.Join(top, "secret")
	err := errors.Join(
		os.Mkdir(inside, 0o777),
		os.WriteFile(secret, []byte("kept"), 0o666),
		os.WriteFile(filepath.Join(inside, "mine"), nil, 0o666),
		os.Symlink("..", filepath.Join(inside, "up")),
		os.Symlink(secret, filepath.Join(inside, "link")),
		os.Symlink("../new", filepath.Join(inside, "dangling")),
	)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(top)
	for _, folder := range []*os.Root{nil, openFolder(t, inside)} {
		r := newRig(t, "", folder)
		refused := func(want int, name string, args ...any) {
			t.Helper()
			r.expect(want, name, args...)
			saysNoFolder := errors.Is(r.reply.Warning, ErrNoFolder)
			if r.errno != denied || r.reply.Warning == nil || saysNoFolder != (folder == nil) {
				t.Errorf("%s%v gives errno %d and the warning %v", name, args, r.errno, r.reply.Warning)
			}
		}
		for _, name := range []string{secret, "../secret", "up/secret", "up/new", "link", "dangling"} {
			refused(0, "fopen", name, "r")
			refused(0, "fopen", name, "w")
			refused(eof, "creat", name)
			refused(eof, "stat", name, r.alloc(""))
			refused(eof, "access", name, 0)
			if strings.Contains(name, "/") { // a link itself is inside
				refused(eof, "remove", name)
				refused(eof, "unlink", name)
				refused(eof, "mkdir", name, 0o777)
				refused(eof, "rename", name, "stolen")
				refused(eof, "rename", "mine", name)
			}
		}
		refused(0, "fopen", ".", "r")
	}
	entries, _ := os.ReadDir(top)
	data, _ := os.ReadFile(secret)
	if string(data) != "kept" || len(entries) != 2 {
		t.Errorf("outside the folder are %v, and the secret is %q", entries, data)
	}
}

func TestARefusedRenameNamesBothFiles(t *testing.T) {
	r := newRig(t, "", openFolder(t, t.TempDir()))
	r.call("creat", "mine")
	r.expect(eof, "rename", "mine", "../outside")
	const want = `"mine" to "../outside" is refused`
	if r.reply.Warning == nil || !strings.Contains(r.reply.Warning.Error(), want) {
		t.Errorf("the warning is %v, want %q", r.reply.Warning, want)
	}
}

func TestTheClockIsModelled(t *testing.T) {
	r := newRig(t, "", nil)
	at := r.alloc("")
	r.expect(1, "time", 0)
	r.expect(0, "gettimeofday", at, 0)
	if r.word(at) != 1 || r.word(at+4) != 500_000 {
		t.Errorf("the time is %d s and %d µs", r.word(at), r.word(at+4))
	}
	r.expect(0, "nanosleep", at, 0)
	if r.reply.Sleep != time.Second+500*time.Microsecond {
		t.Errorf("it sleeps for %v", r.reply.Sleep)
	}
}

func TestCallsThatEndTheProgram(t *testing.T) {
	const end = 64 << 10
	for want, act := range map[string]func(r *rig){
		"for system, which is not served":  func(r *rig) { r.call("system", "true") },
		"for symlink, which is not served": func(r *rig) { r.call("symlink", "a", "b") },
		"function 0 of stop 0x2103":        func(r *rig) { _, r.err = r.Serve(0x2103, stopAt, 0) },
		"fwrite: 32 bytes at 0xfff0":       func(r *rig) { r.call("fwrite", end-16, 1, 32, 2) },
		"fread: 4294967296 bytes":          func(r *rig) { r.call("fread", 0x1000, 1<<16, 1<<16, 1) },
		"sprintf: 101 bytes at 0xfff0":     func(r *rig) { r.call("sprintf", end-16, "%100d", vaList{1}) },
		"format more than 1048576 bytes":   func(r *rig) { r.call("printf", "%99999999999999999999d", vaList{1}) },
		"puts: the string at 0xffff": func(r *rig) {
			r.store[end-1] = 'x'
			r.call("puts", end-1)
		},
		"printed its limit of 64 MiB": func(r *rig) {
			r.Output = make([]byte, MaxOutput)
			r.call("puts", "")
		},
		"limit of 1024 MiB to files": func(r *rig) {
			r.system.written = MaxFileData - entrySize
			r.call("fputs", "x", r.call("fopen", "f", "w"))
		},
	} {
		r := newRig(t, "", openFolder(t, t.TempDir()))
		act(r)
		if r.err == nil || !strings.Contains(r.err.Error(), want) {
			t.Errorf("got %v, want %q", r.err, want)
		}
	}
}

// FuzzCalls makes any call with any arguments, and no folder. It may fail, but not panic.
func FuzzCalls(f *testing.F) {
	for number := range uint8(len(posix)) {
		f.Add(number, number%2 == 0, 0x1000, 2, -1, 2)
		f.Add(number, number%2 == 1, 1, 0xffff, 1<<31, 1)
	}
	f.Fuzz(func(t *testing.T, number uint8, isPOSIX bool, a, b, c, d int) {
		r := newRig(t, "some input\n", nil)
		r.putArgs(argsAt, []any{a, b, c, d})
		binary.BigEndian.PutUint32(r.store[stopAt+4:], uint32(number)<<24|argsAt)
		_, err := r.Serve(c99Stop+uint32(boolean.OneIf(isPOSIX)), stopAt, 0)
		if err == nil && len(r.Output) > maxText+len(r.store) {
			t.Errorf("one call printed %d bytes", len(r.Output))
		}
	})
}
