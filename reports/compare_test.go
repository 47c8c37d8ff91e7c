package reports

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
)

// against100 is a row whose outside value is 100, beside a modelled value.
func against100(experiment string, role data.Role, modelled float64) Comparison {
	return Comparison{data.Row{Experiment: experiment, Metric: "gflops", Value: 100, Role: role}, modelled}
}

func closeTo(got, want float64) bool { return math.Abs(got-want) <= 1e-9*math.Abs(want) }

func wantRows(t *testing.T, got table.Table, want ...[]string) {
	t.Helper()
	if !reflect.DeepEqual(got.Rows, want) {
		t.Errorf("got the rows\n%q\nwant\n%q", got.Rows, want)
	}
}

func TestOutcomeOfOneRow(t *testing.T) {
	for _, c := range []struct {
		role     data.Role
		modelled float64
		agrees   bool
		outcome  string
	}{
		{data.Predict, 109.9, true, "+9.9%"},
		{data.Predict, 110.1, false, "+10.1%"},
		{data.Predict, 90.1, true, "-9.9%"},
		{data.Predict, 89.9, false, "-10.1%"},
		{data.Original, 110.1, false, "+10.1%"},
		{data.Bound, 188, true, "met"},
		{data.Bound, 100, true, "met"},
		{data.Bound, 99, false, "not met"},
		{data.Context, math.NaN(), false, table.None},
	} {
		got := against100("k", c.role, c.modelled)
		if got.Agrees() != c.agrees || got.outcome() != c.outcome {
			t.Errorf("%+v: got %v and %q", c, got.Agrees(), got.outcome())
		}
	}
	miss := against100("k", data.Bound, 188).Miss()
	if !math.IsNaN(miss) {
		t.Errorf("a bound has the error %g", miss)
	}
}

func TestScoresKeepRolesApartAndDropSigns(t *testing.T) {
	set := comparisonSet{All: []Comparison{
		against100("k", data.Predict, 105),
		against100("k", data.Predict, 75),
		against100("k", data.Fit, 103),
		against100("k", data.Original, 300),
		against100("k", data.Bound, 400),
		against100("k", data.Suspect, 500),
	}}
	for name, c := range map[string]struct{ got, want Score }{
		"predicted": {set.Predicted(), Score{Count: 2, Agreeing: 1, Mean: 0.15, Worst: 0.25}},
		"fitted":    {set.Fitted(), Score{Count: 1, Agreeing: 1, Mean: 0.03, Worst: 0.03}},
		"original":  {set.Original(), Score{Count: 1, Agreeing: 0, Mean: 2, Worst: 2}},
		"scored":    {set.Scored(), Score{Count: 3, Agreeing: 2, Mean: 0.11, Worst: 0.25}},
	} {
		sameCounts := c.got.Count == c.want.Count && c.got.Agreeing == c.want.Agreeing
		if !sameCounts || !closeTo(c.got.Mean, c.want.Mean) || !closeTo(c.got.Worst, c.want.Worst) {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
	empty := ScoreOf(set.All, data.Spec)
	if empty.Count != 0 || !math.IsNaN(empty.Mean) {
		t.Errorf("no rows score %+v", empty)
	}
}

func TestComparisonTableNamesRowsByWhatVaries(t *testing.T) {
	set := comparisonSet{All: []Comparison{
		against100("k/case=a/spes=1", data.Original, 90),
		against100("k/case=a/spes=2", data.Original, 120),
	}}
	got := set.table()
	want := []string{"spes", "The authors' code", "Modelled", "Error", "Role"}
	if !reflect.DeepEqual(got.Header, want) {
		t.Errorf("the header is %q", got.Header)
	}
	wantRows(t, got,
		[]string{"1", "100.0", "90.00", "-10.0%", "original"},
		[]string{"2", "100.0", "120.0", "+20.0%", "original"})
}

func TestGridMarksEachRoleAsWhatItIs(t *testing.T) {
	within(t, func(s *section) {
		for filter, want := range map[string]struct{ published, original int }{
			"tdfir/case=set2/spes=1/role=fit": {published: 1},
			"fft/role=original":               {original: 1},
			"rng/role=bound":                  {},
		} {
			rows, err := Select(filter)
			s.Check(err)
			curve := s.Grid(s.Sweep("%s", rows[0].Experiment), rows[0].Metric, "variant", "spes").Curves()[0]
			rightMarks := len(curve.Published) == want.published && len(curve.Original) == want.original
			if len(curve.Points) != 1 || !rightMarks {
				t.Errorf("%s is drawn as %+v", filter, curve)
			}
		}
	})
}

func TestCompareOneNeedsExactlyOneRow(t *testing.T) {
	within(t, func(s *section) {
		c := s.CompareOne("gemm/case=atx/variant=simd/spes=%d/metric=seconds", 2)
		want := s.Run("gemm/case=atx/variant=simd/spes=2").Seconds
		if c.Modelled != want {
			t.Errorf("got %+v, want the modelled value %g", c, want)
		}
	})
	for filter, want := range map[string]string{
		"gemm/case=atx/variant=simd/spes=1,2": "matches 2 rows, not one",
		"gemm/spes=5":                         "nothing is published",
	} {
		s := &section{source: &source{runner: testRunner()}}
		err := s.build(func(s *section) { s.CompareOne("%s", filter) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", filter, err, want)
		}
	}
}

func TestSelect(t *testing.T) {
	for filter, want := range map[string]int{
		"gemm/case=atx/role=fit":                 8,
		"GEMM/ case=atx /spes=1..2/variant=simd": 2,
		"gemm/case=atx/spes=all/metric=seconds":  16, // the Pentium 4 has no SPEs
		"rng,option/role=fit,bound":              3,
	} {
		rows, err := Select(filter)
		if err != nil || len(rows) != want {
			t.Errorf("%s: got %d rows and %v, want %d", filter, len(rows), err, want)
		}
	}
	for _, filter := range []string{"gemm/spes=5", "gemm/colour=red", "gem"} {
		if _, err := Select(filter); err == nil {
			t.Errorf("%s matches something", filter)
		}
	}
}

func TestSelectRefusesAMistypedWordInAList(t *testing.T) {
	for filter, want := range map[string]string{
		"gemm,ftt":                   `there is no kernel "ftt"; did you mean "fft"?`,
		"gemm/variant=simd,unroled":  `there is no variant "unroled"; did you mean "unrolled"?`,
		"variant=unroled,simd":       `did you mean "unrolled"?`,
		"gemm/variant=simd,tunde":    `did you mean "tuned"?`, // which has no published row
		"gemm/machine=ps3,pentum4":   `did you mean "pentium4"?`,
		"gemm/role=fit,predic":       `did you mean "predict"?`,
		"gemm/case=atb,forward":      "use one of ab, atb, atx", // forward is a case of fft
		"gemm/spes=1,6..2":           `"6..2" is not a rising range`,
		"cellss/task=117.47us,short": `there is no task "short"`,
		"gemm/spes=/case=atb":        `"spes=" has no value`,
	} {
		_, err := Select(filter)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", filter, err, want)
		}
	}
}

func TestSelectAcceptsListedValuesThatMatchNothing(t *testing.T) {
	for filter, same := range map[string]string{
		"gemm,":                                "gemm",
		"gemm/variant=simd,tuned":              "gemm/variant=simd",
		"mpeg2/variant=unrolled,tuned":         "mpeg2/variant=unrolled", // only the host has `tuned`
		"gemm/variant=simd,all":                "gemm/variant=all",
		"gemm/spes=4,5,99":                     "gemm/spes=4",
		"gemm/machine=ps3,qs22,host":           "gemm/machine=ps3",
		"gemm/role=fit,spec":                   "gemm/role=fit",
		"gemm/metric=seconds,gflops":           "gemm/metric=seconds",
		"metric=gflops,spawn-seconds":          "metric=gflops", // no paper gives spawn-seconds
		"gemm/spes=1/machine=ps3,pentium4":     "gemm/spes=1",
		"gemm,gzip/case=atb,compress/role=fit": "gemm/case=atb/role=fit",
		"cellss/task=117.47us,50us":            "cellss/task=117.47us",
	} {
		got, err := Select(filter)
		want, _ := Select(same)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %d rows and %v, want the %d of %s", filter, len(got), err, len(want), same)
		}
	}
}

func TestSpellDoesNotCountHugeValues(t *testing.T) {
	for _, value := range []float64{1e20, -1e20, math.Inf(1), math.Inf(-1)} {
		got, want := Spell("sum", value), table.Number(value)
		if got != want {
			t.Errorf("Spell of %g is %q, want %q", value, got, want)
		}
	}
}
