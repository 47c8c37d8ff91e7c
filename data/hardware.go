package data

import (
	_ "embed"
	"strings"
)

// A Measurement is the result of a microbenchmark on a real machine. In its Row, Experiment
// names the microbenchmark, Metric is the unit, and Value is midway between Low and High.
//
// The sources are github.com/sagemono/cellmark at 129e7a8, github.com/RipleyTom/SpuTest
// at a20d678, docs/SPU.md of github.com/nanobyte-dev/walnut-linux, and Kistler, Perrone
// and Petrini, "Cell Multiprocessor Communication Network: Built for Speed" (2006),
// as others quote it.
type Measurement struct {
	Row
	Machine string // the name of a preset in package machine, such as "ps3"
	// Low and High are the range that the source gives. They are equal if it gives one number.
	Low, High float64
	// Efficiency is the fraction of the hardware's speed that remains after the overhead of the machine's system
	// software, as the same source's compute-only loops show. It is 1 if no overhead is known.
	Efficiency float64
}

// Corrected returns Low and High with the system software's overhead removed, which raises a rate and lowers a time.
func (m Measurement) Corrected() (low, high float64) {
	isRate := strings.HasSuffix(m.Metric, "/s") // any other unit is a time, in cycles or ns
	if isRate {
		return m.Low / m.Efficiency, m.High / m.Efficiency
	}
	return m.Low * m.Efficiency, m.High * m.Efficiency
}

// Nearest returns the value in the corrected range that is closest to modelled. The model's error is measured from that
// value.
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
