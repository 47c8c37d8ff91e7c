package reports

import (
	"testing"
)

// dwtPart is a quarter of one of the image's three planes, to keep these tests quick.
const (
	dwtPart  = "height=650/planes=1"
	dwtParts = 12
)

func TestDWTFollowsTheAuthorsCode(t *testing.T) {
	const (
		wavelets = 2
		steps    = 4 // the versions of the authors' code
	)
	within(t, func(s *section) {
		rows, err := Select("dwt/role=original/metric=seconds/spes=1")
		s.Check(err)
		comparisons, err := Compare(s.runner, rows, Change{Keys: dwtPart})
		s.Check(err)
		if len(comparisons) != wavelets*steps {
			t.Errorf("there are %d rows, want one for each step and wavelet", len(comparisons))
		}
		for _, c := range comparisons {
			c.Modelled *= dwtParts
			miss := c.Miss()
			if miss < -dwtTolerance || miss > dwtTolerance {
				t.Errorf("%s is %+.1f%% from the authors' code", c.Experiment, 100*miss)
			}
		}
	})
}

func TestDWTScalesAcrossAChip(t *testing.T) {
	within(t, func(s *section) {
		for _, name := range []string{"lossless", "lossy"} {
			results := s.Sweep("dwt/case=%s/variant=overlapped/%s/spes=1,8", name, dwtPart)
			gain := results[0].Seconds / results[1].Seconds
			if gain < 6 {
				t.Errorf("%s gains %.2fx from eight SPEs, want 6x", name, gain)
			}
		}
	})
}
