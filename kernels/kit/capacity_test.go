package kit

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

func TestCheckMemory(t *testing.T) {
	k := &kernels.Kernel{Name: "k", Machine: "ps3", SPEs: 1, HostVariants: []string{"tuned"}}
	for _, c := range []struct {
		name  string
		bytes int
		fits  bool
	}{
		{"k", cellmodel.MaxMemory, true},
		{"k", cellmodel.MaxMemory + 1, false},
		{"k/machine=host", 1 << 40, true},
	} {
		e, err := k.Parse(c.name)
		if err != nil {
			t.Fatal(err)
		}
		err = CheckMemory(e, "the data", "less", func(chip *cellmodel.Chip) { chip.Alloc(c.bytes) })
		if (err == nil) != c.fits {
			t.Errorf("%s with %d bytes: %v", c.name, c.bytes, err)
		}
	}
}
