package reports

import (
	"math"
	"strings"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// financeFindings holds the values that prose/finance.tmpl shows. Rates are in millions of samples per second.
type financeFindings struct {
	Rows    comparisonSet
	Twister twisterFindings
	Options optionFindings
	CDO     cdoFindings
}

func writeFinance(s *section) {
	// Run the experiments in parallel, and cache the results for the calls below.
	s.Sweep("rng/case=all/variant=all")
	s.Sweep("option/case=all/variant=all")
	s.Write(financeFindings{
		Rows:    s.Beside("rng,option/role=fit,bound"),
		Twister: findTwister(s),
		Options: findOptions(s),
		CDO:     findCDO(s),
	})
}

// cyclesPerSample returns the cycles that one SPE spends on each sample.
func cyclesPerSample(r *kernels.Result) float64 {
	return float64(r.Region.Cycles()) * float64(r.Experiment.SPEs()) / r.Work.Amount
}

// sampleRates tabulates the sample rate of every case and variant of a kernel.
func sampleRates(s *section, kernel string) table.Table {
	results := s.Sweep("%s/case=all/variant=all", kernel)
	return s.Grid(results, sampleRate, "variant", "case").Table("Variant", "%s")
}

// A platform is a processor or program in a bar chart of rates. Either rate is NaN if it is not known.
type platform struct {
	name                string
	modelled, published float64
}

// unmodelled returns a platform that has only a published rate. experiment is the name of that rate's row.
func unmodelled(s *section, name, experiment string) platform {
	return platform{name: name, modelled: math.NaN(), published: s.Published(sampleRate, "%s", experiment)}
}

// platformBars plots the platforms' rates. samples is the noun for what the rates count, such as "paths".
func platformBars(title, samples string, platforms []platform) plots.Bars {
	bars := plots.Bars{Title: title, Y: plots.Axis{Label: "Rate", Unit: "million " + samples + " per second"}}
	series := plots.Series{Name: "unrolled"} // the variant of every modelled rate
	for _, p := range platforms {
		bars.Groups = append(bars.Groups, p.name)
		series.Values = append(series.Values, p.modelled)
		series.Published = append(series.Published, p.published)
	}
	bars.Series = []plots.Series{series}
	return bars
}

// twisterFindings holds the findings for the Mersenne Twister, a generator of random numbers.
type twisterFindings struct {
	Rate         Comparison // the modelled rate, compared with the slides' lower bound
	Cycles       float64    // SPE cycles per random number
	Memory       memoryUse
	FastestOther float64 // the best rate of another processor
	Platforms    plots.Bars
	Rates        table.Table
}

func findTwister(s *section) twisterFindings {
	rate := s.Compare("rng/case=mt19937/role=bound")[0]
	r := s.Run("%s", rate.Experiment)
	f := twisterFindings{
		Rate:   rate,
		Cycles: cyclesPerSample(r),
		Memory: memoryUseOf(r),
		Rates:  sampleRates(s, "rng"),
	}
	others := []platform{
		unmodelled(s, "Pentium M", "rng/case=mt19937/machine=pentium-m"),
		unmodelled(s, "PowerPC G4", "rng/case=mt19937/machine=powerpc-g4"),
		unmodelled(s, "Pentium 4", "rng/case=mt19937/machine=pentium4"),
		unmodelled(s, "Athlon 64", "rng/case=mt19937/machine=athlon64"),
	}
	for _, other := range others {
		f.FastestOther = max(f.FastestOther, other.published)
	}
	cell := platform{name: "Cell", modelled: rate.Modelled, published: math.NaN()}
	f.Platforms = platformBars("Mersenne Twister", "numbers", append(others, cell))
	f.Platforms.Levels = []plots.Level{{Name: "published lower bound for the Cell", Value: rate.Value}}
	return f
}

// optionFindings holds the findings for pricing a European option by Monte Carlo simulation.
type optionFindings struct {
	Polar, Cartesian optionMethod
	MapCycles        float64 // SPE cycles per path, with the low-distortion map
	Shapes           fittedShapes
	Platforms        plots.Bars
	Rates            table.Table
}

// An optionMethod describes one method of drawing normal variates, and the rival implementation that the slides
// compare the method with.
type optionMethod struct {
	Rate    Comparison
	Cycles  float64 // SPE cycles per path
	Rival   float64 // the rival's rate
	Claimed float64 // the published speed-up over the rival
}

// SpeedUp returns the modelled rate divided by the rival's rate.
func (m optionMethod) SpeedUp() float64 { return m.Rate.Modelled / m.Rival }

func findOptions(s *section) optionFindings {
	method := func(name string, rival platform, speedUpMetric string) optionMethod {
		rate := s.Compare("option/case=%s/role=fit", name)[0]
		return optionMethod{
			Rate:    rate,
			Cycles:  cyclesPerSample(s.Run("%s", rate.Experiment)),
			Rival:   rival.published,
			Claimed: s.Published(speedUpMetric, "%s", rate.Experiment),
		}
	}
	rapidMind := unmodelled(s, "RapidMind, polar", "option/case=polar/variant=rapidmind")
	cuda := unmodelled(s, "G80, cartesian", "option/case=cartesian/machine=g80")
	platforms := []platform{unmodelled(s, "IBM SDK, polar", "option/case=polar/variant=ibm-sdk"), rapidMind, cuda}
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
		Shapes:    s.FittedShapes("option"),
		Platforms: platformBars("European option by Monte Carlo", "paths", platforms),
		Rates:     sampleRates(s, "option"),
	}
}

// cdoFindings holds the findings for pricing a collateralised debt obligation (CDO).
type cdoFindings struct {
	Names, Paths int // the numbers of borrowers in the pool and of Monte Carlo trials
	Rates        table.Table

	Checked      string // the experiment whose losses are shown
	CheckedPaths int    // that experiment's number of paths
	Losses       table.Table
}

func findCDO(s *section) cdoFindings {
	results := s.Sweep("cdo/variant=all")
	f := cdoFindings{
		Names:   results[0].Experiment.Int("names"),
		Paths:   results[0].Experiment.Int("paths"),
		Rates:   table.Table{Header: []string{"Variant", "Time", "Paths per second", "Cycles per path"}},
		Checked: "cdo/paths=20000/spes=1",
	}
	for _, r := range results {
		f.Rates.Add(r.Experiment.Variant(), table.Seconds(r.Seconds), table.Count(int(r.Rate())),
			table.Digits(cyclesPerSample(r), 3))
	}
	f.findLosses(s)
	return f
}

// findLosses tabulates the expected loss of each tranche, as simulated on the SPU and as found by numerical
// integration. It runs in exact mode, because fast mode computes no outputs.
func (f *cdoFindings) findLosses(s *section) {
	r := s.RunExact(f.Checked)
	e := r.Experiment
	f.CheckedPaths = e.Int("paths")
	f.Losses.Header = []string{"Tranche", "On the SPU", "Standard error", "By integration"}
	// The key lists the boundaries between the tranches, in percent of the pool, with hyphens between them.
	bounds := strings.Split(e.Value("tranches"), "-")
	for i := range len(bounds) - 1 {
		from, to := bounds[i], bounds[i+1]
		percent := func(metric string) string {
			fraction := s.Metric(r, metric+"-"+from+"-"+to)
			return table.Digits(100*fraction, 3) + "%"
		}
		f.Losses.Add(from+"% to "+to+"%", percent("loss"), percent("error"), percent("integral"))
	}
}
