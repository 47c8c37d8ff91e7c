package suggest

import (
	"fmt"
	"testing"
)

func TestOr(t *testing.T) {
	const advice = "see the list"
	for _, test := range []struct {
		name    string
		word    string
		choices []string
		want    string // the choice to suggest, or "" for the advice
	}{
		{"one edit", "gem", []string{"fft", "gemm"}, "gemm"},
		{"capitals in the word", "GEMM", []string{"fft", "gemm"}, "gemm"},
		{"capitals in the choice", "fft", []string{"DWT", "FFT"}, "FFT"},
		{"capitals in both", "FFT2", []string{"DWT", "FFT"}, "FFT"},
		{"no section", "dp_stal", []string{"spu.dp_stall"}, "spu.dp_stall"},
		{"the nearest wins", "unroled", []string{"unrolls", "unrolled", "unruled2"}, "unrolled"},
		{"the first wins a tie", "ps4", []string{"ps3", "ps2"}, "ps3"},
		{"two edits in four letters", "gxmx", []string{"gemm"}, "gemm"},
		{"two edits in three letters", "fxx", []string{"fft"}, ""},
		{"nothing in common", "x", []string{"n"}, ""},
		{"letters of several bytes", "日本", []string{"gemm", "nb"}, ""},
		{"an empty word", "", []string{"n"}, ""},
		{"no choices", "gemm", nil, ""},
	} {
		want := advice
		if test.want != "" {
			want = fmt.Sprintf("did you mean %q?", test.want)
		}
		got := Or(test.word, test.choices, advice)
		if got != want {
			t.Errorf("%s: Or(%q, %q) = %q, want %q", test.name, test.word, test.choices, got, want)
		}
	}
}

func TestOneOfListsTheChoicesIfNoneIsNear(t *testing.T) {
	const want = "use one of fft, gemm"
	got := OneOf("covariance", []string{"fft", "gemm"})
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
