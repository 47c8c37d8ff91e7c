package reports

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

const sampleRate = "msamples-per-second"

// twisterElsewhere is the seconds for 10⁸ numbers on the processors in the slides'
// chart, which is lost. The slides take them from Saito and Matsumoto; these are
// the best of that table's four ways, MT19937 in blocks with SIMD.
var twisterElsewhere = []plots.Level{
	{Name: "Pentium M", Value: 0.627},
	{Name: "PowerPC G4", Value: 0.490},
	{Name: "Pentium 4", Value: 0.391},
	{Name: "Athlon 64", Value: 0.376},
}

func writeFinance(s *section) {
	s.Sweep("rng/case=all/variant=all")
	s.Sweep("option/case=all/variant=all")
	s.CompareTable("The slides' three rates, on eight SPEs; the generator's is a lower bound", "rng,option/role=fit,bound")
	writeGenerators(s)
	writeOptions(s)
	writeCDO(s)
}

// platforms draws the model's rates beside those of other platforms, which are markers alone.
type platforms struct {
	names               []string
	modelled, published []float64
}

func (p *platforms) add(name string, modelled, published float64) {
	p.names, p.modelled, p.published = append(p.names, name), append(p.modelled, modelled), append(p.published, published)
}

func (p *platforms) bars(title, unit string) plots.Bars {
	return plots.Bars{
		Title: title, Groups: p.names, Y: plots.Axis{Label: "Rate", Unit: "million " + unit + " a second"},
		Series: []plots.Series{{Name: "unrolled", Values: p.modelled, Published: p.published}},
	}
}

func writeGenerators(s *section) {
	const pattern, twister = "rng/case=all/variant=all", "rng/case=mt19937/variant=unrolled/spes=8"
	r, bound := s.Run(twister), s.Published(sampleRate, twister)
	rate := s.Metric(r, sampleRate)
	var chart platforms
	for _, other := range twisterElsewhere {
		chart.add(other.Name, math.NaN(), 100/other.Value)
	}
	fastest := slices.Max(chart.published)
	chart.add("Cell", rate, bound)

	s.Heading("Random numbers")
	s.Text("The Mersenne Twister takes %s cycles a number on each SPE, and writes %s, which is %s of the memory's peak. That is %s the rate of the fastest other processor in the slides.",
		cyclesPerSample(r), table.SI(memoryRate(r), "B/s"), table.Percent(memoryRate(r)/peakBandwidth(r.Experiment)), table.Times(rate/fastest))
	s.Figure("rng-platforms", "The Cell's marker is the slides' lower bound. The other processors' are from Saito and Matsumoto, whom the slides cite: MT19937 in blocks, with SIMD.",
		chart.bars("Mersenne Twister", "numbers"))
	s.Table("Millions of numbers a second, written to memory by eight SPEs", "sweep "+pattern, s.Grid(s.Sweep(pattern), sampleRate, "variant", "case").Table("Variant", "%s"))
	s.Claim("One Cell makes over 3 billion Mersenne Twister numbers a second", holdsIf(rate > bound), "It writes %s billion a second to memory.", table.Digits(rate/1000, 3))
}

func cyclesPerSample(r *kernels.Result) string {
	return table.Digits(float64(r.Region.Cycles())*float64(r.Experiment.SPEs())/r.Work.Amount, 3)
}

func writeOptions(s *section) {
	const pattern = "option/case=all/variant=all"
	run := func(method string) *kernels.Result { return s.Run("option/case=%s/variant=unrolled", method) }
	rate := func(method string) float64 { return s.Metric(run(method), sampleRate) }
	published := func(keys string) float64 { return s.Published(sampleRate, "option/case=%s", keys) }
	rapidMind, cuda := published("polar/variant=rapidmind"), published("cartesian/machine=g80")
	var chart platforms
	chart.add("IBM SDK, polar", math.NaN(), published("polar/variant=ibm-sdk"))
	chart.add("RapidMind, polar", math.NaN(), rapidMind)
	chart.add("G80, cartesian", math.NaN(), cuda)
	for _, method := range run("polar").Experiment.Kernel.Cases {
		chart.add(method, rate(method), published(method+"/variant=unrolled"))
	}

	s.Heading("Option pricing")
	s.Text("A path takes an SPE %s cycles with the polar form of Box-Muller, %s with the Cartesian form, and %s with the low-distortion map, for which the slides give no rate.",
		cyclesPerSample(run("polar")), cyclesPerSample(run("cartesian")), cyclesPerSample(run("low-distortion")))
	s.Figure("option-platforms", "The first three are the slides' figures for other code: IBM's sample and RapidMind on the Cell, and CUDA on NVIDIA's G80.",
		chart.bars("European option by Monte Carlo", "paths"))
	s.Table("Millions of paths a second, on eight SPEs", "sweep "+pattern, s.Grid(s.Sweep(pattern), sampleRate, "variant", "case").Table("Variant", "%s"))

	// A ratio is allowed the same tenth as a fitted rate.
	near := func(ratio, claimed float64) verdict { return holdsIf(ratio > 0.9*claimed) }
	const evidence = "The model's %s form gives %s, and the slides' own table %s."
	s.Claim("Option pricing is 1.5 times as fast as CUDA on a G80", near(rate("cartesian")/cuda, 1.5), evidence,
		"Cartesian", table.Times(rate("cartesian")/cuda), table.Times(published("cartesian/variant=unrolled")/cuda))
	s.Claim("Option pricing is twice as fast as RapidMind on the Cell", near(rate("polar")/rapidMind, 2), evidence,
		"polar", table.Times(rate("polar")/rapidMind), table.Times(published("polar/variant=unrolled")/rapidMind))
}

func writeCDO(s *section) {
	const pattern, checked = "cdo/variant=all", "cdo/paths=20000/spes=1"
	results := s.Sweep(pattern)
	t := table.Table{Header: []string{"Variant", "Time", "Paths a second", "Cycles a path"}}
	for _, r := range results {
		t.Add(r.Experiment.Variant(), table.Seconds(r.Seconds), table.Count(int(r.Rate())), cyclesPerSample(r))
	}
	s.Heading("CDO pricing")
	e := results[0].Experiment
	s.Text("The slides give no figure for this workload, so these are the model's alone. The pool has %d names under a one-factor Gaussian copula.", e.Int("names"))
	s.Table(table.Count(e.Int("paths"))+" paths on eight SPEs", "sweep "+pattern, t)

	e, err := bench.Parse(checked)
	s.Check(err)
	var r *kernels.Result
	s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
		r, err = kernels.Run(ctx, e, kernels.Options{})
		return err
	})
	t = table.Table{Header: []string{"Tranche", "On the SPU", "Standard error", "By integration"}}
	bounds := strings.Split(e.Value("tranches"), "-")
	for i := range len(bounds) - 1 {
		cell := func(metric string) string {
			return table.Digits(100*s.Metric(r, metric+"-"+bounds[i]+"-"+bounds[i+1]), 3) + "%"
		}
		t.Add(bounds[i]+"% to "+bounds[i+1]+"%", cell("loss"), cell("error"), cell("integral"))
	}
	s.Table("Each tranche's expected loss, from "+table.Count(e.Int("paths"))+" paths in exact mode", "run "+checked, t)
}
