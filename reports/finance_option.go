package reports

import (
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// optionFindings holds the findings for pricing a European option by Monte Carlo simulation. Each trial, or path,
// needs a normal variate. The cases are three methods of making those from uniform ones: the polar and Cartesian forms
// of Box-Muller, and a low-distortion map from the square to the disc. Rates are in millions of paths per second.
type optionFindings struct {
	Polar, Cartesian optionMethod
	MapCycles        float64 // SPE cycles per path, with the low-distortion map
	Shapes           fittedShapes
	Platforms        plots.Bars  // the rates of the methods and of their rivals
	Rates            table.Table // of every case and variant
}

// An optionMethod describes one method of drawing normal variates, and the rival implementation that the slides on
// fast transforms compare it with.
type optionMethod struct {
	Rate    Comparison
	Cycles  float64 // SPE cycles per path
	Rival   float64 // the rival's rate
	Claimed float64 // the published speed-up over the rival
}

// SpeedUp returns the modelled rate divided by the rival's rate.
func (m optionMethod) SpeedUp() float64 { return m.Rate.Modelled / m.Rival }

// findOptions measures each method in the variant "unrolled", beside the rivals that the slides cite.
func findOptions(s *source) optionFindings {
	method := func(name string, rival platform, speedUpMetric string) optionMethod {
		rate := s.CompareOne("option/case=%s/role=fit", name)
		return optionMethod{
			Rate:    rate,
			Cycles:  cyclesPerSample(s.Run("%s", rate.Experiment)),
			Rival:   rival.published,
			Claimed: s.Published(speedUpMetric, "%s", rate.Experiment),
		}
	}
	ibm := unmodelled(s, "IBM SDK, polar", "option/case=polar/variant=ibm-sdk")
	rapidMind := unmodelled(s, "RapidMind, polar", "option/case=polar/variant=rapidmind")
	cuda := unmodelled(s, "G80, cartesian", "option/case=cartesian/machine=g80") // on an NVIDIA GPU
	platforms := []platform{ibm, rapidMind, cuda}
	for _, r := range s.Sweep("option/case=all/variant=unrolled") {
		platforms = append(platforms, platform{
			name:      r.Experiment.Case(),
			modelled:  s.Metric(r, sampleRate),
			published: s.Published(sampleRate, "%v", r.Experiment),
		})
	}
	return optionFindings{
		Polar:     method("polar", rapidMind, "speedup-over-rapidmind"),
		Cartesian: method("cartesian", cuda, "speedup-over-g80"),
		MapCycles: cyclesPerSample(s.Run("option/case=low-distortion/variant=unrolled")),
		Shapes:    findFittedShapes(s, "option"),
		Platforms: platformBars("European option by Monte Carlo", "paths", platforms),
		Rates:     sampleRates(s, "option"),
	}
}
