package data

import (
	_ "embed"
	"strings"
)

// A Measurement is what a microbenchmark gave on a real machine. Its Experiment is
// the name of a probe, its Metric is a unit, and its Value is the middle of its range.
//
// The sources are github.com/sagemono/cellmark at 129e7a8, github.com/RipleyTom/SpuTest
// at a20d678, docs/SPU.md of github.com/nanobyte-dev/walnut-linux, and Kistler, Perrone
// and Petrini, "Cell Multiprocessor Communication Network: Built for Speed" (2006),
// as others quote it.
type Measurement struct {
	Row
	Machine string // a preset
	// Low and High are the range that the source gives. They are equal if it gives one number.
	Low, High float64
	// Efficiency is the share of the hardware's speed that the machine's system software
	// leaves, as the same source's compute-only loops show. It is 1 if no loss is known.
	Efficiency float64
}

// Corrected returns the range without the system's loss: a rate is higher, and a time lower.
func (m Measurement) Corrected() (low, high float64) {
	if strings.HasSuffix(m.Metric, "/s") {
		return m.Low / m.Efficiency, m.High / m.Efficiency
	}
	return m.Low * m.Efficiency, m.High * m.Efficiency
}

// Nearest returns the value in the corrected range that is closest to a modelled
// one, and so the one to take its error from.
func (m Measurement) Nearest(modelled float64) float64 {
	low, high := m.Corrected()
	return min(max(modelled, low), high)
}

//go:embed hardware.csv
var hardware string

// Hardware returns the microbenchmarks that were measured on real machines.
func Hardware() (measurements []Measurement) {
	const ( // the columns
		probe = iota
		machine
		low
		high
		unit
		efficiency
		role
		source
		note
	)
	for _, r := range records(hardware) {
		m := Measurement{
			Row: Row{
				Experiment: r[probe],
				Metric:     r[unit],
				Role:       knownRole(r[role]),
				Source:     r[source],
				Note:       r[note],
			},
			Machine:    r[machine],
			Low:        positive(r[low]),
			High:       positive(r[high]),
			Efficiency: positive(r[efficiency]),
		}
		m.Value = (m.Low + m.High) / 2
		measurements = append(measurements, m)
	}
	return measurements
}
