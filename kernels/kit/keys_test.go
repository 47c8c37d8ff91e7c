package kit

import "testing"

func TestChoiceAcceptsTheRangeThatItShows(t *testing.T) {
	key := Choice("tile", "a tile's side", 4, 12)
	if want := "a multiple of 4 from 4 to 12, or auto"; key.Range != want {
		t.Errorf("the range is %q, want %q", key.Range, want)
	}
	accepted := map[string]bool{"auto": true, "4": true, "12": true, "0": false, "6": false, "16": false, "x": false}
	for text, want := range accepted {
		_, err := key.Parse(text)
		if (err == nil) != want {
			t.Errorf("tile=%s gives the error %v; want it accepted: %t", text, err, want)
		}
	}
}
