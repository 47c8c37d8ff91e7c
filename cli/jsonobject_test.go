package cli

import (
	"encoding/json"
	"math"
	"testing"
)

// A user's kernel names its own metrics, and Go quotes some characters in ways that JSON lacks.
func TestAnObjectIsJSONWhateverItsNames(t *testing.T) {
	got, err := json.Marshal(object{{"z\a\x00", 1}, {`"µs"`, math.NaN()}})
	want := `{"z\u0007\u0000":1,"\"µs\"":null}`
	if err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
