package creditmetrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// randomModel has the correlations of random unit vectors.
func randomModel(names int) Model {
	m := Model{
		Ratings: []Rating{
			{"A", []float64{0.9, 0.08, 0.02}},
			{"B", []float64{0.1, 0.7, 0.2}},
			{"D", []float64{0, 0, 1}},
		},
		Correlations:     gemm.New(names, names),
		LossGivenDefault: 0.45,
		Rate:             0.03,
	}
	random := rand.New(rand.NewPCG(1, uint64(names)))
	vectors := make([]*mat.VecDense, names)
	for j := range vectors {
		m.Names = append(m.Names, Name{Exposure: 1 + random.Float64(), Rating: j % 2})
		v := mat.NewVecDense(names+2, nil)
		for i := range v.Len() {
			v.SetVec(i, random.NormFloat64())
		}
		v.ScaleVec(1/v.Norm(2), v)
		vectors[j] = v
	}
	for i, x := range vectors {
		for j, y := range vectors {
			m.Correlations.Set(i, j, mat.Dot(x, y))
		}
	}
	return m
}

func TestFactorIsGonums(t *testing.T) {
	for _, n := range []int{1, 2, 9, 60} {
		m := randomModel(n)
		got, err := m.Factor()
		var want mat.Cholesky
		if err != nil || !want.Factorize(mat.NewSymDense(n, m.Correlations.Data)) {
			t.Fatalf("%d names have no factor: %v", n, err)
		}
		if !mat.EqualApprox(mat.NewDense(n, n, got.Data).T(), want.RawU(), 1e-12) {
			t.Errorf("the factor of %d names is not gonum's", n)
		}
	}
}

func TestScenariosDependOnlyOnTheSeed(t *testing.T) {
	m := randomModel(30)
	want, err := m.LossesPlain(Simulation{Scenarios: 3000, Seed: 7, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	got, err := m.Losses(Simulation{Scenarios: 1301, Seed: 7, Threads: 3})
	if err != nil || !slices.Equal(got, want[:1301]) {
		t.Errorf("fewer scenarios on more threads are not the same ones (%v)", err)
	}
}

func TestValueAtRiskInterpolatesAsRDoes(t *testing.T) {
	for confidence, want := range map[float64]float64{0: -10, 0.5: 20, 0.9: 68, 1: 80} {
		got := ValueAtRisk([]float64{80, -10, 50, 0, 20}, confidence)
		if math.Abs(got-want) > 1e-12 {
			t.Errorf("at %g it is %g, not %g", confidence, got, want)
		}
	}
}

func TestLossesRefusesABadModel(t *testing.T) {
	for want, spoil := range map[string]func(*Model){
		"has the rating 2":      func(m *Model) { m.Names[0].Rating = 2 },
		"loss given default":    func(m *Model) { m.LossGivenDefault = 45 },
		"exposure":              func(m *Model) { m.Names[1].Exposure = math.NaN() },
		"riskless rate":         func(m *Model) { m.Rate = math.Inf(1) },
		"B has 2 probabilities": func(m *Model) { m.Ratings[1].To = []float64{0.5, 0.5} },
		"B sums to NaN":         func(m *Model) { m.Ratings[1].To[0] = math.NaN() },
		"are 3 by 3":            func(m *Model) { m.Names = m.Names[:2] },
	} {
		m := randomModel(3)
		spoil(&m)
		_, err := m.Losses(Simulation{Scenarios: 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
