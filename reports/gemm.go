package reports

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// gemmProducts are in the thesis's order. Each has two tables, of ticks and of
// seconds, and two figures.
var gemmProducts = []struct {
	name, title   string
	table, figure int
}{
	{"atx", "Aᵀx, 19,500 by 59", 7, 22},
	{"atb", "AᵀB, each 19,500 by 100", 9, 24},
	{"ab", "AB, 19,500 by 100 by 100", 11, 26},
}

func writeGEMM(s *section) {
	s.Sweep("gemm/case=all/variant=all/spes=1,2,4,6")
	all := s.Compare("gemm/spes=all")
	predicted, fitted := ScoreOf(all, data.Predict), ScoreOf(all, data.Fit)
	s.Text("Three double-precision products on a PS3. The thesis's code is lost, so its shape was chosen on %d one-SPE rows, which it matches within %s. "+
		"The other %d rows are off by %s on average, and %s at worst. The threads' staggered start was added to the model after it had missed Aᵀx on four and six SPEs.",
		fitted.Count, table.Percent(fitted.Worst), predicted.Count, table.Percent(predicted.Mean), table.Percent(predicted.Worst))

	seconds := plots.Axis{Label: "Time", Unit: "s"}
	for _, p := range gemmProducts {
		s.Heading(p.title)
		s.CompareTable(fmt.Sprintf("Tables %d and %d", p.table, p.table+1), "gemm/case="+p.name+"/spes=all")
		g := s.Grid(s.Sweep("gemm/case=%s/variant=all/spes=1,2,4,6", p.name), "seconds", "variant", "spes")
		s.Figure("gemm-"+p.name, fmt.Sprintf("Figure %d, with `tuned` added.", p.figure),
			plots.Bars{Title: p.title + ": each optimisation", XLabel: "SPEs", Groups: g.groups, Y: seconds, Series: g.Series()})
		g = s.Grid(s.Sweep("gemm/case=%s/variant=unrolled,tuned/spes=1,2,4,6", p.name), "seconds", "variant", "spes")
		s.Figure("gemm-"+p.name+"-pentium", fmt.Sprintf("Figure %d, with `tuned` added.", p.figure+1), plots.Bars{
			Title: p.title + ": against the Pentium 4", XLabel: "SPEs", Groups: g.groups, Y: seconds, Series: g.Series(),
			Levels: []plots.Level{{Name: "Pentium 4 (published)", Value: s.Published("seconds", "gemm/case=%s/machine=pentium4", p.name)}},
		})
	}
	gemmTuned(s)
	gemmScaling(s)

	s.Heading("Where the cycles go")
	scalar, unrolled, tuned := s.Run("gemm/variant=reference/spes=1"), s.Run("gemm/variant=unrolled/spes=1"), s.Run("gemm/variant=tuned/spes=1")
	s.Text("On AᵀB, `reference` waits for operands in %s of its cycles. Unrolling cuts that to %s, but `unrolled` still spends %s issuing, mostly to load and shuffle scalars. "+
		"`tuned` is held by the double-precision stall, in %s of its cycles.",
		table.Percent(share(scalar, trace.Dependency)), table.Percent(share(unrolled, trace.Dependency)),
		table.Percent(share(unrolled, trace.SingleIssue, trace.DualIssue)), table.Percent(share(tuned, trace.DPStall)))
	s.Figure("gemm-cycles", "The cycles of each variant on one SPE, by cause.",
		breakdown("gemm: where the cycles go", s.Sweep("gemm/case=all/variant=all/spes=1"), "case", "variant"))

	simd := s.Run("gemm/variant=simd/spes=1")
	s.Claim("Vectorising alone is not enough; unrolling brings most of the gain", holdsIf(simd.Seconds/unrolled.Seconds > scalar.Seconds/simd.Seconds),
		"on AᵀB, SIMD gives %s and unrolling a further %s", table.Times(scalar.Seconds/simd.Seconds), table.Times(simd.Seconds/unrolled.Seconds))
	plain := s.Run("gemm/case=ab/variant=tuned/spes=1")
	s.Claim("AB is much slower than AᵀB because the matrices are column-major", holdsIf(plain.Seconds > 1.2*tuned.Seconds),
		"it takes %s as long in the thesis's code, but %s in `tuned`, on the same layout",
		table.Times(s.Run("gemm/case=ab/spes=1").Seconds/unrolled.Seconds), table.Times(plain.Seconds/tuned.Seconds))
}

func gemmTuned(s *section) {
	s.Heading("What the chip can do")
	t, least := table.Table{Header: []string{"Case", "SPEs", "The thesis's best", "Tuned", "Speed-up", "Of the peak rate"}}, math.Inf(1)
	for _, r := range s.Sweep("gemm/case=atx,atb,ab/variant=tuned/spes=1,6") {
		e := r.Experiment
		best := s.Published("seconds", "gemm/case=%s/spes=%d", e.Case(), e.SPEs())
		least = min(least, best/r.Seconds)
		t.Add(e.Case(), fmt.Sprint(e.SPEs()), table.Seconds(best), table.Seconds(r.Seconds), table.Times(best/r.Seconds),
			table.Percent(r.Rate()/peakFlops(e.Machine, true)/float64(e.SPEs())))
	}
	s.Text("`tuned` is register-blocked and double-buffered, and leaves the PPE nothing to add. It is at least %s as fast as the thesis's best.", table.Times(least))
	s.Table("`tuned` beside the published times", "sweep gemm/case=all/variant=tuned/spes=1,6", t)
}

// gemmScaling goes on to the eight SPEs that the thesis could only simulate.
func gemmScaling(s *section) {
	figure := plots.Grid{Title: "gemm on 1 to 8 SPEs", Columns: 3}
	for _, p := range gemmProducts {
		lines := plots.Lines{Title: p.name, X: plots.Axis{Label: "SPEs"}, Y: plots.Axis{Label: "Rate", Unit: "FLOP/s"}}
		s.Sweep("gemm/case=%s/variant=reference,unrolled,tuned/spes=8/spes_per_chip=8", p.name)
		for _, variant := range []string{"reference", "unrolled", "tuned"} {
			curve := plots.Curve{Name: variant}
			for _, spes := range []int{1, 2, 4, 6, 8} {
				r := s.Run("gemm/case=%s/variant=%s/spes=%d/spes_per_chip=%d", p.name, variant, spes, max(spes, 6))
				curve.Points = append(curve.Points, plots.XY{X: float64(spes), Y: r.Rate()})
				if published := s.Published("seconds", "%v", r.Experiment); !math.IsNaN(published) {
					curve.Published = append(curve.Published, plots.XY{X: float64(spes), Y: r.Work.Amount / published})
				}
			}
			lines.Curves = append(lines.Curves, curve)
		}
		figure.Figures = append(figure.Figures, lines)
	}
	r := s.Run("gemm/case=atx/variant=tuned/spes=8/spes_per_chip=8")
	s.Figure("gemm-scaling", fmt.Sprintf("Scaling, with a PS3's two reserved SPEs freed; nothing is published for eight. "+
		"The thesis's split gives the last SPE all the remainder, which on eight is 15 of Aᵀx's 78 tiles. `tuned` Aᵀx is bound by memory, at %s.",
		table.SI(memoryRate(r), "B/s")), figure)
}
