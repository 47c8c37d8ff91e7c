package libc

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The texts are those of the GNU C library.
var printfCases = []struct {
	format string
	args   vaList
	want   string
}{
	{"%d|%5d|%-5d|%05d|%+d|% d", vaList{-1, 42, 42, -42, 0, 7}, "-1|   42|42   |-0042|+0| 7"},
	{"%u %lu %zu %hd %hhu", vaList{-1, -1, 3, 0x18000, 0x1ff}, "4294967295 4294967295 3 -32768 255"},
	{"%lld %#llx", vaList{int64(math.MinInt64), int64(1 << 40)}, "-9223372036854775808 0x10000000000"},
	{"%#o %#x %#06X %08.3d [%.0d]", vaList{8, 0, 255, 5, 0}, "010 0 0X00FF      005 []"},
	{"%*d|%*d|%.*f|%.*s", vaList{3, 1, -3, 1, 1, 0.25, -1, "all"}, "  1|1  |0.2|all"},
	{"%f %.0f %#.0f %08.2f %lf", vaList{1.5, 2.5, 3.0, -1.0, 1e10}, "1.500000 2 3. -0001.00 10000000000.000000"},
	{"%e %.1E", vaList{1234.5, 1e-100}, "1.234500e+03 1.0E-100"},
	{
		"%g %g %g %g %#g %.0g", vaList{100000.0, 1e6, 0.0001, 0.00001, 1.0, 15.0},
		"100000 1e+06 0.0001 1e-05 1.00000 2e+01",
	},
	{"%a %.2A %.0a", vaList{3.0, 0.1, 1.9}, "0x1.8p+1 0X1.9AP-4 0x2p+0"},
	{"%f %05F %+g", vaList{math.Inf(-1), math.Inf(1), math.Copysign(math.NaN(), -1)}, "-inf   INF -nan"},
	{"%3c|%-4s|%.2s|%s|%p|%p", vaList{int('x'), "é", "abc", 0, 16, 0}, "  x|é  |ab|(null)|0x10|(nil)"},
	{"100%% %y %d", vaList{1}, "100% %y 1"},
}

func TestPrintf(t *testing.T) {
	for _, c := range printfCases {
		r := newRig(t, "", nil)
		r.expect(len(c.want), "printf", c.format, c.args)
		if string(r.Output) != c.want {
			t.Errorf("%q gives %q, want %q", c.format, r.Output, c.want)
		}
	}
}

func TestFormattingToAString(t *testing.T) {
	r := newRig(t, "", nil)
	buffer, count := r.alloc("untouched"), r.alloc("")
	r.expect(5, "snprintf", buffer, 0, "%d", vaList{12345})
	r.expectText(buffer, "untouched")
	r.expect(5, "snprintf", buffer, 4, "%d", vaList{12345})
	r.expectText(buffer, "123")
	r.expect(4, "sprintf", buffer, "%s%n.gz", vaList{"a", count})
	r.expectText(buffer, "a.gz")
	if r.word(count) != 1 {
		t.Errorf("%%n counts %d", r.word(count))
	}
}

func TestArgumentsGoOnInTheCallersFrame(t *testing.T) {
	const list = 0x8000
	r := newRig(t, "", nil)
	r.putArgs(list, []any{1, -1, -1, 2})
	r.expect(3, "printf", "%d %d", list, list+isa.Quadword)
	if string(r.Output) != "1 2" {
		t.Errorf("got %q", r.Output)
	}
}

var scanfCases = []struct {
	input, format string
	count         int
	want          []string // the bytes at the start of each variable
}{
	{" -12, 0x1f 017", "%d,%i%i", 3, []string{"\xff\xff\xff\xf4", "\x00\x00\x00\x1f", "\x00\x00\x00\x0f"}},
	{"12345 ff", "%2hhu%hd%llx", 3, []string{"\x0c\x00", "\x01\x59", "\x00\x00\x00\x00\x00\x00\x00\xff"}},
	{
		"1.5 -2e1 0x1p1 inf", "%f%lf%g%f", 4,
		[]string{"\x3f\xc0\x00\x00", "\xc0\x34\x00", "\x40\x00\x00", "\x7f\x80\x00"},
	},
	{"ab cd]e-f", "%*s %[]a-d]%c%n%[^x]", 3, []string{"cd]\x00", "e\x00", "\x00\x00\x00\x07", "-f\x00"}},
	{"5% x", "%d%% %d", 1, []string{"\x00\x00\x00\x05", "\x00\x00\x00\x00"}},
	{"x", "%d", 0, nil},
	{" ", "%d", eof, nil},
	{"a", "ab", eof, nil},
	{"a", "a%d", eof, nil},
	{"5", "%*d%c", eof, nil},
	{"-", "%d", 0, nil}, // the start of a number is a mismatch, even at the end of the input
	{" .", "%f", 0, nil},
}

func TestScanf(t *testing.T) {
	for _, c := range scanfCases {
		r := newRig(t, "", nil)
		variables := []int{r.alloc(""), r.alloc(""), r.alloc(""), r.alloc("")}
		r.expect(c.count, "sscanf", c.input, c.format, vaList{variables[0], variables[1], variables[2], variables[3]})
		for i, want := range c.want {
			got := r.store[variables[i]:][:len(want)]
			if string(got) != want {
				t.Errorf("%q in %q: variable %d is %q, want %q", c.input, c.format, i, got, want)
			}
		}
	}
}

func TestScanfLeavesTheLettersAfterAFloat(t *testing.T) {
	for _, c := range []struct {
		input string
		count int
		rest  string
	}{
		{"end", 0, "end"},
		{"E5", 0, "E5"},
		{"1e5end", 1, "end"},
		{"inft", 1, "t"},
		{"-InFiNiTyy", 1, "y"},
		{"NaNa", 1, "a"},
	} {
		r := newRig(t, c.input, nil)
		rest := r.alloc("")
		r.expect(c.count, "scanf", "%f", vaList{r.alloc("")})
		r.expect(1, "scanf", "%s", vaList{rest})
		r.expectText(rest, c.rest)
	}
}

// FuzzFormat checks that no format makes either family panic, that printf returns the length of what it prints, and
// that a format with its percent signs doubled prints itself.
func FuzzFormat(f *testing.F) {
	for _, c := range printfCases {
		f.Add(c.format, c.want, int64(1))
	}
	for _, c := range scanfCases {
		f.Add(c.format, c.input, int64(0x4000)<<32)
	}
	f.Fuzz(func(t *testing.T, format, input string, arg int64) {
		format, _, _ = strings.Cut(format[:min(len(format), 100)], "\x00")
		args := slices.Repeat(vaList{arg}, 50)
		r := newRig(t, input, nil)
		count := r.call("printf", format, args)
		if r.err == nil && count != len(r.Output) {
			t.Errorf("%q returns %d for %q", format, count, r.Output)
		}
		count = r.call("scanf", format, args)
		if r.err == nil && count > strings.Count(format, "%") {
			t.Errorf("%q assigns %d values", format, count)
		}
		r = newRig(t, "", nil)
		r.call("printf", strings.ReplaceAll(format, "%", "%%"), vaList{})
		if string(r.Output) != format {
			t.Errorf("%q prints as %q", format, r.Output)
		}
	})
}
