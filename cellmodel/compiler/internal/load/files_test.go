package load

import "testing"

func TestBuildConstraints(t *testing.T) {
	for constraint, want := range map[string]bool{
		"spu": true, "ignore": true, "go1.22": true, "spu && go1.22": true,
		"!spu": false, "amd64": false, "!go1.22": false, "go1.999": false,
	} {
		p, err := Load([]File{
			{Name: "a.go", Source: []byte("package p")},
			{Name: "b.go", Source: []byte("//go:build " + constraint + "\n\npackage p")},
		})
		if err != nil {
			t.Fatal(err)
		}
		included := len(p.Files) == 2
		if included != want {
			t.Errorf("a file under %q: included is %v", constraint, included)
		}
	}
}
