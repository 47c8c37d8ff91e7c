package bench_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// runBenchmarks runs this test binary's benchmarks, and returns what they print.
func runBenchmarks(t *testing.T, pattern string, flags ...string) string {
	t.Helper()
	args := append([]string{"-test.run=^$", "-test.benchtime=1x", "-test.bench=" + pattern}, flags...)
	out, err := exec.CommandContext(t.Context(), os.Args[0], args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestAMisplacedPartGetsAPatternThatWorks(t *testing.T) {
	out := runBenchmarks(t, "TDFIR/spes=16/variant=simd")
	advice := regexp.MustCompile(`Try -bench '(.*)'`).FindStringSubmatch(out)
	if advice == nil {
		t.Fatalf("no advice in\n%s", out)
	}
	out = runBenchmarks(t, advice[1])
	if strings.Count(out, "/variant=simd/spes=16/") != 2 || strings.Contains(out, "No row") {
		t.Errorf("%s gives\n%s", advice[1], out)
	}
}

func TestAPatternThatSelectsNothingSaysSo(t *testing.T) {
	for pattern, want := range map[string]string{
		"gemm":                    "Try -bench with one of GEMM,",
		"GEMM/variant=none":       "try -bench GEMM;",
		"TDFIR/set2/tuned/././/x": "try -bench TDFIR;",
	} {
		out := runBenchmarks(t, pattern)
		if !strings.Contains(out, want) {
			t.Errorf("%s gives\n%s", pattern, out)
		}
	}
}

func TestFlagsChooseTheMachine(t *testing.T) {
	for flag, wantHost := range map[string]bool{"-host": true, "-modelled": false} {
		out := runBenchmarks(t, "TDFIR/set2/tuned", flag)
		if strings.Contains(out, "machine=host") != wantHost || strings.Contains(out, "spes=") == wantHost {
			t.Errorf("%s gives\n%s", flag, out)
		}
	}
}
