package kernels

import "testing"

func TestRealKey(t *testing.T) {
	k := &Kernel{Name: "k", Machine: "ps3", SPEs: 1, Keys: []Key{Real("rate", "", 0.05, -1, 1)}}
	for given, want := range map[string]string{"5e-2": "", "-.250": "/rate=-0.25"} {
		e, err := k.Parse("k/rate=" + given)
		if err != nil || e.String() != "k/spes=1/machine=ps3"+want || e.Float("rate") == 0 {
			t.Errorf("rate=%s reads as %v, %v", given, e, err)
		}
	}
	for _, bad := range []string{"nan", "inf", "1.5", "5%"} {
		if _, err := k.Parse("k/rate=" + bad); err == nil {
			t.Errorf("rate=%s passes", bad)
		}
	}
}
