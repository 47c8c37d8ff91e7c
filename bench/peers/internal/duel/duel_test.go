package duel

import (
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cellbench/cellbench/kernels/rng"
)

func TestRunTimesOnlyCasesThatAgree(t *testing.T) {
	answer := func(theirs float64) func(int) Pair {
		return func(int) Pair {
			return Pair{Ours: func(int) {}, Theirs: func(int) {}, Reset: func() {},
				Check: func() error { return Agree([]float64{1}, []float64{theirs}, 0.1) }}
		}
	}
	cases := []Case{{Name: "same", Setup: answer(1.05)}, {Name: "nan", Setup: answer(math.NaN())}}
	var out strings.Builder
	o := Options{Filter: regexp.MustCompile("threads=2"), AllThreaded: true, Rounds: 1}
	err := Run(&out, []Peer{{Kernel: "k", Cases: cases}}, o)
	if err == nil || !strings.Contains(err.Error(), "k/nan/threads=2") {
		t.Errorf("got error %v", err)
	}
	rows := regexp.MustCompile(`k/\S+`).FindAllString(out.String(), -1)
	if len(rows) != 1 || rows[0] != "k/same/threads=2" {
		t.Errorf("got rows %q", rows)
	}
}

func TestOneThreadIsNotChargedForTimeOffItsCore(t *testing.T) {
	const pause = 20 * time.Millisecond
	sleep := func(int) { time.Sleep(pause) }
	for _, oneThread := range []bool{false, true} {
		first := timing{turn: pause, oneThread: oneThread}.takeTurn(sleep, func() {})[0]
		charged := time.Duration(first) >= pause
		if charged == oneThread {
			t.Errorf("oneThread is %v, and a pause of %v counts as %v", oneThread, pause, time.Duration(first))
		}
	}
}

func TestAgreeUpToSignAllowsNoOtherScale(t *testing.T) {
	ours := []float64{0.6, -0.8}
	for _, c := range []struct {
		theirs []float64
		agrees bool
	}{
		{[]float64{0.6, -0.8}, true},
		{[]float64{-0.6, 0.8}, true},
		{[]float64{0.6, 0.8}, false},
		{[]float64{1.2, -1.6}, false},
		{[]float64{-1.2, 1.6}, false},
	} {
		err := AgreeUpToSign(ours, c.theirs, 1e-9)
		if (err == nil) != c.agrees {
			t.Errorf("%v and %v: got error %v, want agreement to be %v", ours, c.theirs, err, c.agrees)
		}
	}
}

func TestAgreeByChanceRejectsAWildValue(t *testing.T) {
	estimate := func(sample []float64) rng.Estimate {
		var m rng.Moments
		m.Add(sample)
		return m.Estimate()
	}
	ours := Random[float64](1000, 1)
	theirs := Random[float64](1000, 2)
	if err := AgreeByChance(estimate(ours), estimate(theirs)); err != nil {
		t.Errorf("two samples of one distribution: %v", err)
	}
	for _, wild := range []float64{1e6, math.Inf(1), math.NaN()} {
		ours[0] = wild
		if AgreeByChance(estimate(ours), estimate(theirs)) == nil {
			t.Errorf("a sample that holds %g is accepted", wild)
		}
	}
}
