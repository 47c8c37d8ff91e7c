package reports

import (
	"strconv"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
)

func TestSensitivityMovesEveryEstimateBothWays(t *testing.T) {
	for _, name := range machine.Presets() {
		preset, err := machine.Preset(name)
		if err != nil {
			t.Fatal(err)
		}
		scaled := func(key string, factor float64) float64 {
			e, err := scaleEstimate(kernels.Experiment{Machine: preset}, key, factor)
			if err != nil {
				t.Fatal(err)
			}
			value, err := strconv.ParseFloat(e.Machine.Get(key), 64)
			if err != nil {
				t.Fatal(err)
			}
			return value
		}
		for _, p := range preset.Parameters() {
			if !p.Estimated() {
				continue
			}
			usual := scaled(p.Key, 1)
			lower := scaled(p.Key, lowerFactor)
			higher := scaled(p.Key, higherFactor)
			if usual != 0 && (lower >= usual || higher <= usual) {
				t.Errorf("%s: %s is %g, and moves to %g and %g", name, p.Key, usual, lower, higher)
			}
		}
	}
}
