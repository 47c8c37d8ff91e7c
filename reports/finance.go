package reports

import (
	"math"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// financeFindings holds the values that prose/finance.tmpl shows about three Monte Carlo workloads.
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
		Rows:    s.CompareSet("rng,option/role=fit,bound"),
		Twister: findTwister(s.source),
		Options: findOptions(s.source),
		CDO:     findCDO(s.source),
	})
}

// cyclesPerSample returns the cycles that one SPE spends on each sample.
func cyclesPerSample(r *kernels.Result) float64 {
	return float64(r.Region.Cycles()) * float64(r.Experiment.SPEs()) / r.Work.Amount
}

// sampleRates tabulates the sample rate of every case and variant of a kernel.
func sampleRates(s *source, kernel string) table.Table {
	results := s.Sweep("%s/case=all/variant=all", kernel)
	return s.Grid(results, sampleRate, "variant", "case").Table("Variant", "%s")
}

// A platform is a processor or program in a bar chart of rates. Either rate is NaN if it is not known.
type platform struct {
	name                string
	modelled, published float64
}

// unmodelled returns a platform that has only a published rate. experiment is the name of that rate's row.
func unmodelled(s *source, name, experiment string) platform {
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
