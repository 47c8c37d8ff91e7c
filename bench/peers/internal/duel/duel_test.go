package duel

import (
	"math"
	"regexp"
	"strings"
	"testing"
)

func TestRunTimesOnlyCasesThatAgree(t *testing.T) {
	answer := func(theirs float64) func(int) Pair {
		return func(int) Pair {
			return Pair{Ours: func(int) {}, Theirs: func(int) {}, Reset: func() {},
				Check: func() error { return Agree([]float64{1}, []float64{theirs}, 0.1) }}
		}
	}
	Register(Peer{Kernel: "k", Cases: []Case{{Name: "same", Setup: answer(1.05)}, {Name: "nan", Setup: answer(math.NaN())}}})
	var out strings.Builder
	err := Run(&out, Options{Filter: regexp.MustCompile("threads=2"), AllThreaded: true, Rounds: 1})
	if err == nil || !strings.Contains(err.Error(), "k/nan/threads=2") {
		t.Errorf("got error %v", err)
	}
	if rows := regexp.MustCompile(`k/\S+`).FindAllString(out.String(), -1); len(rows) != 1 || rows[0] != "k/same/threads=2" {
		t.Errorf("got rows %q", rows)
	}
}
