package creditmetricscell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The three inputs, by their places.
const (
	portfolio = iota
	transitions
	correlations
)

var sample = [3]string{
	"name,exposure,rating\nmill,400,B\nmine,100,A\nport,1000,B\n",
	",A,B,D\nA,0.9,0.08,0.02\nB,0.1,0.7,0.2\nD,0,0,1\n",
	",mill,mine,port\nmill,1,0.4,0.6\nmine,0.4,1,0.5\nport,0.6,0.5,1\n",
}

// with writes the sample's files, with one of them replaced.
func with(t *testing.T, which int, text string) (paths []string) {
	texts := sample
	texts[which] = text
	for i, name := range []string{"portfolio.csv", "transitions.csv", "correlations.csv"} {
		paths = append(paths, filepath.Join(t.TempDir(), name))
		if err := os.WriteFile(paths[i], []byte(texts[i]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func TestEveryFormOfTheFilesGivesTheSameLosses(t *testing.T) {
	const keys = "scenarios=200/machine=host"
	var asArrays []string
	for _, values := range [][]float64{
		{400, 2, 100, 1, 1000, 2},
		{0.9, 0.08, 0.02, 0.1, 0.7, 0.2, 0, 0, 1},
		{1, 0.4, 0.6, 0.4, 1, 0.5, 0.6, 0.5, 1},
	} {
		path := filepath.Join(t.TempDir(), "array.npy")
		if err := kit.Save(path, values, 3, len(values)/3); err != nil {
			t.Fatal(err)
		}
		asArrays = append(asArrays, path)
	}
	out := filepath.Join(t.TempDir(), "losses.npy")
	kerneltest.Run(t, Kernel, "scenarios=200/spes=1", kernels.Options{In: asArrays, Out: out})
	want, err := arrays.Read[float64](out)
	if err != nil || slices.Max(want.Data) <= 0 {
		t.Fatalf("the saved losses are %v, %v", want, err)
	}
	for _, form := range []struct {
		which int
		text  string
	}{
		{portfolio, sample[portfolio]},
		{portfolio, "400,2\n100,1.0\n1000,2"},
		{portfolio, "400,B\n100,A\n1e3,B"},
		{portfolio, "\ufeffRating, Note, Exposure\r\nB , \"a, b\", 400\r\n,,\r\nA,,100\r\nB,,1000\r\n"},
		{transitions, "A,B,D\n0.9,0.08,0.02\n0.1,0.7,0.2\n0,0,1\n"},
		{transitions, "A,0.9,0.08,0.02\nB,0.1,0.7,0.2\nD,0,0,1\n"},
		{correlations, "1,0.4,0.6,\n0.4,1,0.5,\n0.6,0.5,1,\n"},
		{correlations, "1,0.4,0.6\n0.4,1,0.5\n0.6,0.5,1\n"},
		{correlations, `"","V1","V2","V3"` + "\n\"1\",1,0.4,0.6\n\"2\",0.4,1,0.5\n\"3\",0.6,0.5,1\n"},
	} {
		if !slices.Equal(solve(t, keys, with(t, form.which, form.text)...).losses, want.Data) {
			t.Errorf("%q gives other losses", form.text)
		}
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		which          int
		old, new, want string
	}{
		{portfolio, "100,A", "100,D", `portfolio.csv: line 3 has the rating "D"`},
		{portfolio, "100,A", "100,3", `line 3 has the rating "3"`},
		{portfolio, "1000", `"1,000"`, `line 4, column 2 has "1,000"`},
		{portfolio, "1000", "1,000", "line 1 has 3 cells and line 4 has 4"},
		{portfolio, "1000", "NaN", "give a plain number"},
		{portfolio, "exposure", "amount", `one column "exposure"`},
		{portfolio, "name,", "rating,", `one column "rating"`},
		{portfolio, "port,1000,B\n", "", "for each of the 2 names"},
		{portfolio, "mill,400,B\nmine,100,A", "mine,100,A\nmill,400,B", `"mill" is in another place`},
		{portfolio, "port,1000,B\n", strings.Repeat("x,1,B\n", maxNames), "over the limit"},
		{portfolio, sample[portfolio], "", "empty"},
		{transitions, "0.7", "0.6", `transitions.csv: the row of rating "B" sums to 0.9;`},
		{transitions, "0.1,0.7", "-0.1,0.9", `rating "B" has -0.1`},
		{transitions, "D,0,0,1\n", "D,0,0,1\nTotal,1,0.78,1.22\n", "square matrix"},
		{transitions, "D,0,0,1\n", "", "square matrix"},
		{transitions, "D,0,0,1", "D,0,0.1,0.9", "put default last"},
		{transitions, ",A,B,D", ",B,A,D", "give them one order"},
		{transitions, ",A,B,D", "0,A,B,D", `line 1, column 2 has "A"`},
		{correlations, sample[correlations], "1,0.4,0.6\n,1,0.5\n,,1\n", `line 2, column 1 has ""`},
		{correlations, "0.4,1,0.5", "0.4,2,0.5", `name 2 ("mine") with itself is 2`},
		{correlations, "1,0.4,0.6", "1,0.3,0.6", "give a symmetric matrix"},
		{
			correlations, "1,0.5\nport,0.6,0.5", "1,-0.9\nport,0.6,-0.9",
			`correlations.csv: the correlations are not positive definite: those of name 3 ("port")`,
		},
	} {
		files := with(t, c.which, strings.Replace(sample[c.which], c.old, c.new, 1))
		kerneltest.Refuses(t, Kernel, "scenarios=2", kernels.Options{In: files}, c.want)
	}
	files := with(t, portfolio, sample[portfolio])
	kerneltest.Refuses(t, Kernel, "correlation=0.5", kernels.Options{In: files}, "leave one out")
}

// FuzzParseModel checks that whatever is accepted can be simulated, and that a refusal is one line.
func FuzzParseModel(f *testing.F) {
	f.Add(sample[portfolio], sample[transitions], sample[correlations])
	f.Add("5,1", "0.5,0.5\n0,1", "1")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		var sheets []sheet
		for _, text := range []string{a, b, c} {
			s, err := parseCSV("file", text)
			if err != nil {
				return
			}
			sheets = append(sheets, s)
		}
		m, err := parseModel(sheets[portfolio], sheets[transitions], sheets[correlations])
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("the refusal is %q", err)
			}
			return
		}
		m.LossGivenDefault = 0.5
		p := &problem{names: len(m.Names), model: m, simulation: creditmetrics.Simulation{Scenarios: 4, Threads: 1}}
		p.losses, p.failure = m.Losses(p.simulation)
		if err := p.Verify(); err != nil {
			t.Error(err)
		}
	})
}
