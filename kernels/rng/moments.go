package rng

import "math"

// Moments holds the count, mean and spread of a sample. The zero value is an empty sample.
type Moments struct {
	Count  float64 // the number of values, or their total weight if they are weighted
	Mean   float64
	Spread float64 // the sum of squared differences from the mean
}

// Add adds values to the sample.
func (m *Moments) Add(values []float64) {
	if len(values) == 0 {
		return
	}
	more := Moments{Count: float64(len(values))}
	for _, x := range values {
		more.Mean += x
	}
	more.Mean /= more.Count
	for _, x := range values {
		more.Spread += (x - more.Mean) * (x - more.Mean)
	}
	m.Merge(more)
}

// Merge adds another sample to this one, by the pairwise formula of Chan, Golub and LeVeque.
func (m *Moments) Merge(other Moments) {
	if other.Count == 0 {
		return
	}
	gap := other.Mean - m.Mean
	share := other.Count / (m.Count + other.Count)
	withinSamples := m.Spread + other.Spread
	betweenSamples := gap * gap * m.Count * share
	m.Spread = withinSamples + betweenSamples
	m.Mean += gap * share
	m.Count += other.Count
}

// An Estimate is a sample's mean with its standard error.
type Estimate struct{ Mean, StandardError float64 }

// Estimate returns the sample's mean and standard error. Count must be a whole number. The error is NaN for fewer than
// two values, and the mean is NaN for an empty sample.
func (m Moments) Estimate() Estimate {
	switch m.Count {
	case 0:
		return Estimate{Mean: math.NaN(), StandardError: math.NaN()}
	case 1:
		return Estimate{Mean: m.Mean, StandardError: math.NaN()}
	}
	variance := m.Spread / (m.Count - 1)
	return Estimate{Mean: m.Mean, StandardError: math.Sqrt(variance / m.Count)}
}

// An Expectation is the true mean and standard deviation of a quantity.
type Expectation struct{ Mean, Deviation float64 }
