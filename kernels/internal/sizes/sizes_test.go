package sizes

import (
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

func TestFit(t *testing.T) {
	k := &kernels.Kernel{Name: "k", Machine: "ps3", SPEs: 1, HostVariants: []string{"tuned"}}
	for _, c := range []struct {
		name  string
		bytes int
		want  bool
	}{
		{"k", cellmodel.MaxMemory, true}, {"k", cellmodel.MaxMemory + 1, false}, {"k/machine=host", 1 << 40, true},
	} {
		e, err := k.Parse(c.name)
		if got := Fit(e, func(chip *cellmodel.Chip) { chip.Alloc(c.bytes) }); err != nil || got != c.want {
			t.Errorf("%s with %d bytes: %t, %v", c.name, c.bytes, got, err)
		}
	}
}
