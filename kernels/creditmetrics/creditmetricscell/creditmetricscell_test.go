package creditmetricscell

import (
	"math"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConformance(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"names=23/scenarios=1301/spes=2",
		"names=1/ratings=2/scenarios=1/spes=16/variant=unrolled",
		"names=3/ratings=32/scenarios=9000/spes=1/variant=unrolled/machine=qs22/spu.local_store_kib=64",
		"names=101/scenarios=100/spes=3/variant=tuned/machine=qs22/correlation=0.99",
	)
}

func solve(t *testing.T, keys string, files ...string) *problem {
	t.Helper()
	return kerneltest.Solve(t, Kernel, keys, kernels.Options{In: files}).(*problem)
}

func TestEveryMachineAndVariantGivesTheSameLosses(t *testing.T) {
	const sizes = "names=10/scenarios=500/"
	want := solve(t, sizes+"machine=host").losses
	for _, keys := range []string{"variant=reference/spes=1", "variant=simd/spes=3", "variant=tuned/spes=16"} {
		if !slices.Equal(solve(t, sizes+keys).losses, want) {
			t.Errorf("%s differs from the host", keys)
		}
	}
}

// An outcome is a loss, with its probability.
type outcome struct{ loss, probability float64 }

// exactDistribution lists every way for independent names to end the year, by the R package's formulas.
func exactDistribution(m creditmetrics.Model) []outcome {
	defaulted := len(m.Ratings) - 1
	value := func(rating int) float64 {
		if rating == defaulted {
			return 1 - m.LossGivenDefault
		}
		spread := -math.Log(1 - m.LossGivenDefault*m.Ratings[rating].To[defaulted])
		return math.Exp(-(m.Rate + spread))
	}
	outcomes := []outcome{{0, 1}}
	for _, name := range m.Names {
		var next []outcome
		for rating, probability := range m.Ratings[name.Rating].To {
			loss := name.Exposure * (value(name.Rating) - value(rating))
			for _, o := range outcomes {
				next = append(next, outcome{o.loss + loss, o.probability * probability})
			}
		}
		outcomes = next
	}
	return outcomes
}

func TestIndependentNamesHaveTheExactDistribution(t *testing.T) {
	for _, machine := range []string{"qs22", "host"} {
		p := solve(t, "names=4/ratings=5/correlation=0/scenarios=100000/machine="+machine)
		outcomes := exactDistribution(p.model)
		sorted := slices.Sorted(slices.Values(p.losses))
		for _, at := range outcomes {
			limit := at.loss + 1e-3 // beyond rounding
			want := 0.0
			for _, o := range outcomes {
				if o.loss < limit {
					want += o.probability
				}
			}
			below, _ := slices.BinarySearch(sorted, limit)
			got := float64(below) / float64(len(sorted))
			// A draw's two scenarios are not independent, so they count as one.
			draws := float64(p.simulation.Draws())
			allowed := 5*math.Sqrt(math.Abs(want*(1-want))/draws) + 2/draws
			if math.Abs(got-want) > allowed {
				t.Fatalf("on %s, %g of the losses are up to %g, and %g should be", machine, got, at.loss, want)
			}
		}
	}
}

func TestRefusesWhatACellCannotHold(t *testing.T) {
	kerneltest.Refuses(t, Kernel, "names=1000/scenarios=60000000", kernels.Options{}, "machine=host")
	const smallStore = "/scenarios=2/spu.local_store_kib=64"
	kerneltest.Fast(t, Kernel, "names=432"+smallStore) // the most that fit
	kerneltest.Refuses(t, Kernel, "names=433"+smallStore, kernels.Options{}, "use fewer names")
}
