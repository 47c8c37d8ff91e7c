package creditmetricscell

import (
	"reflect"
	"strings"
	"testing"
)

func TestOtherSeparatorsReadLikeCommas(t *testing.T) {
	const table = ",A,B\r\n\r\nA,0.9,0.1\r\nB,0,1\r\n"
	want, err := parseCSV("m.csv", table)
	if err != nil || len(want.rows) != 3 {
		t.Fatalf("%+v, %v", want, err)
	}
	for _, other := range []string{";", "\t"} {
		got, err := parseCSV("m.csv", strings.ReplaceAll(table, ",", other))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with %q: %+v, %v", other, got, err)
		}
	}
}

func TestRatingsThatAreNumbersMatchByValue(t *testing.T) {
	for _, c := range []struct {
		labels []string
		cell   string
		want   int
	}{
		{[]string{"3", "4"}, "4.0", 1},
		{[]string{"3.0", "4.0"}, "4", 1},
		{[]string{"01", "02"}, "2", 1},
		{[]string{"A", "B"}, "2.0", 1},
		{[]string{"3", "4"}, "2", -1},
		{[]string{"A", "B"}, "0", -1},
	} {
		if got := findRating(c.labels, c.cell); got != c.want {
			t.Errorf("%q among %q is at %d, not %d", c.cell, c.labels, got, c.want)
		}
	}
}
