package reports

import (
	"strings"
	"testing"
)

func TestFFTVerdicts(t *testing.T) {
	within(t, func(s *section) {
		s.id = "fft"
		writeFFT(s)
		for words, want := range map[string]verdict{
			"FFTC reaches 18.6":      doesNotHold,
			"scales nearly linearly": doesNotHold,
			"across several chips":   doesNotHold,
			"speed-up grows":         holds,
			"through the PPE":        holds,
		} {
			var got verdict
			for _, c := range s.claims {
				if strings.Contains(c.words, words) {
					got = c.verdict
				}
			}
			if got != want {
				t.Errorf("the claim with %q has the verdict %q, want %q", words, got, want)
			}
		}
		if !strings.HasPrefix(s.headline.verdict, "Misses") {
			t.Errorf("the scorecard hides the miss: %q", s.headline.verdict)
		}
		for _, b := range s.blocks {
			if strings.Contains(b.Text, "NaN") {
				t.Errorf("a number is missing from %q", b.Text)
			}
		}
	})
}

func TestFFTCFollowsTheAuthorsCode(t *testing.T) {
	within(t, func(s *section) {
		got := s.CompareSet("fft/role=original").Original()
		if got.Count != 10 || got.Worst > 0.12 {
			t.Errorf("got %+v, want five sizes on two machines within 12%%", got)
		}
	})
}
