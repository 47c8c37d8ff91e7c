package witness

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

func trials() []Trial { return []Trial{AB(), AtB(), Filter(1024, 12), Warp(), WarpSingle()} }

func ps3(t *testing.T) machine.Machine {
	t.Helper()
	m, err := machine.Preset("ps3")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLoopsGiveTheKernelsAnswers(t *testing.T) {
	// A double holds the pipes for 7 cycles, a tap has four products, and a pixel has more.
	const leastCycles = 4
	for _, trial := range trials() {
		cycles, err := trial.Cycles(t.Context(), ps3(t))
		if err != nil {
			t.Errorf("%s: %v", trial.function, err)
		} else if cycles < leastCycles {
			t.Errorf("%s takes %.3g cycles per step, which is less than its arithmetic needs", trial.function, cycles)
		}
	}
}

func TestAWrongOutputIsAnError(t *testing.T) {
	for _, trial := range trials() {
		verify := trial.verify
		trial.verify = func(spe *cellmodel.SPE, args []int) error {
			cellmodel.Store(spe, args[0], make([]uint32, 4))
			return verify(spe, args)
		}
		_, err := trial.Cycles(t.Context(), ps3(t))
		if err == nil || !strings.Contains(err.Error(), "should be") {
			t.Errorf("%s with a quadword of its output cleared: got %v, want a wrong element", trial.function, err)
		}
	}
}
