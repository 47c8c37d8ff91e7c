package reports

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
)

func TestFFTVerdicts(t *testing.T) {
	s := &section{id: "fft", runner: bench.NewRunner(t.Context(), cellmodel.Fast)}
	if err := s.write(writeFFT); err != nil {
		t.Fatal(err)
	}
	want := map[string]verdict{
		"FFTC reaches 18.6":      doesNotHold,
		"scales nearly linearly": doesNotHold,
		"speed-up grows":         holds,
		"through the PPE":        holds,
	}
	for _, c := range s.claims {
		for words, v := range want {
			if strings.Contains(c.words, words) && c.verdict == v {
				delete(want, words)
			}
		}
	}
	if len(want) > 0 {
		t.Errorf("the claims lack %v: %v", want, s.claims)
	}
	for _, b := range s.blocks {
		if strings.Contains(b.Text, "NaN") {
			t.Errorf("a figure is missing from %q", b.Text)
		}
	}
}
