package bench

import (
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
)

func TestTheReadmeQuotesTodaysTimes(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m)^Benchmark(\S+)-\d+ .* (\d+) cell-ns/op`).FindAllStringSubmatch(string(readme), -1)
	if len(rows) == 0 {
		t.Fatal("the README shows no benchmark")
	}
	runner := NewRunner(t.Context(), cellmodel.Fast)
	for _, row := range rows {
		e, err := Parse(strings.ToLower(row[1]))
		if err != nil {
			t.Fatal(err)
		}
		r, err := runner.Run(e)
		if err != nil {
			t.Fatal(err)
		}
		quoted, _ := strconv.ParseFloat(row[2], 64)
		if math.Abs(quoted-1e9*r.Seconds) > 1 {
			t.Errorf("%v takes %.0f ns, and the README says %s; paste its commands' output again",
				e, 1e9*r.Seconds, row[2])
		}
	}
}
