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
