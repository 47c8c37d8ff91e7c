package longrun

import "testing"

func TestSelectsAll(t *testing.T) {
	for pattern, want := range map[string]bool{
		".": true, ".*": true, "^Benchmark": true,
		"GEMM": false, "BenchmarkGEMM": false, "./case=ab": false,
	} {
		if selectsAll(pattern) != want {
			t.Errorf("%s: want %v", pattern, want)
		}
	}
}
