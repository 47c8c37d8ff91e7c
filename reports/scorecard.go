package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/plots"
)

// rows are the published figures that a study is scored on.
func (st study) rows() []data.Row {
	return slices.DeleteFunc(data.Published(), func(r data.Row) bool {
		return r.Role == data.Context || !slices.Contains(st.kernels, r.Kernel()) || !slices.Contains(bench.Names(), r.Kernel())
	})
}

// novel drops each prediction that is a fitted row at another number of SPEs.
func novel(comparisons []Comparison) []Comparison {
	family := func(r data.Row) [2]string { return [2]string{bench.With(r.Experiment, "spes=any"), r.Metric} }
	fitted := map[[2]string]bool{}
	for _, c := range comparisons {
		fitted[family(c.Row)] = fitted[family(c.Row)] || c.Role == data.Fit
	}
	return slices.DeleteFunc(slices.Clone(comparisons), func(c Comparison) bool { return c.Role == data.Predict && fitted[family(c.Row)] })
}

func missed(c Comparison) bool { return c.Role.Scored() && math.Abs(c.Miss()) > tolerance }

func count(comparisons []Comparison, test func(Comparison) bool) (n int) {
	for _, c := range comparisons {
		if test(c) {
			n++
		}
	}
	return n
}

func scoreRow(name string, comparisons []Comparison) []string {
	predicted, fresh, fitted := ScoreOf(comparisons, data.Predict), ScoreOf(novel(comparisons), data.Predict), ScoreOf(comparisons, data.Fit)
	scored := count(comparisons, func(c Comparison) bool { return c.Role.Scored() })
	if scored == 0 {
		return append([]string{name}, slices.Repeat([]string{table.None}, 8)...) // its paper has nothing to score
	}
	return []string{
		name, fmt.Sprintf("%d/%d", scored-count(comparisons, missed), scored),
		strconv.Itoa(predicted.Count), table.Percent(predicted.Mean), table.Percent(predicted.Worst),
		strconv.Itoa(fresh.Count), table.Percent(fresh.Mean),
		strconv.Itoa(fitted.Count), table.Percent(fitted.Mean),
	}
}

func writeScorecard(s *section, chosen []study, written []*section) {
	t := table.Table{Header: []string{"Study", "Within 10%", "Predicted", "Mean error", "Worst", "Novel", "Mean error", "Fitted", "Mean error"}}
	var all []Comparison
	var reasons []reason
	var hardware []Comparison
	for i, st := range chosen {
		comparisons, err := Compare(s.runner, st.rows(), Change{})
		s.Check(err)
		t.Add(scoreRow(strings.Join(st.kernels, ", "), comparisons)...)
		all, reasons = append(all, comparisons...), append(reasons, written[i].reasons...)
		hardware = append(hardware, written[i].measured...)
	}
	if all == nil {
		return
	}
	t.Add(scoreRow("all the papers", all)...)
	if hardware != nil {
		t.Add(scoreRow("hardware measurements", hardware)...)
	}
	s.Text("%s", summary(all))
	s.Table("Error against the published figures", "compare", t)
	note := "A fitted figure was in view when a lost code shape or a software cost was chosen; nothing was adjusted for a predicted one. " +
		"A novel prediction is not merely a fitted figure at another number of SPEs."
	if sums := count(novel(all), func(c Comparison) bool { return c.Role == data.Predict && c.Kernel() == "bic" }); sums > 0 {
		note += fmt.Sprintf(" Even so, %d of the novel ones are the face recogniser's times, which add up gemm's products and the PPE's fitted costs.", sums)
	}
	s.Text("%s", note)
	if misses := missTable(all, reasons); misses.Rows != nil {
		s.Table("Not reproduced, and why", "compare", misses)
	}
	s.Figure("scorecard", "Each dot is one published figure, in its own unit. The band is ±10%.", scatter(all))
	if f := errorScatter(all); f.Points != nil {
		s.Figure("scorecard-errors", "The same figures by their error, without the suspect ones and the lower bound.", f)
	}
}

// summary is the report's first paragraph.
func summary(all []Comparison) string {
	scored, misses := count(all, func(c Comparison) bool { return c.Role.Scored() }), count(all, missed)
	text := fmt.Sprintf("The model reproduces %d of %d published figures within 10%%.", scored-misses, scored)
	if scored == 0 {
		text = "No published figure here can be scored."
	}
	if predicted, fresh := ScoreOf(all, data.Predict), ScoreOf(novel(all), data.Predict); predicted.Count > 0 {
		text += fmt.Sprintf(" Its %d predictions are off by %s on average, and %s at worst. Of those, %d are only a fitted figure spread over another number of SPEs",
			predicted.Count, table.Percent(predicted.Mean), table.Percent(predicted.Worst), predicted.Count-fresh.Count)
		if fresh.Count > 0 {
			text += fmt.Sprintf("; without them the mean error is %s, over %d", table.Percent(fresh.Mean), fresh.Count)
		}
		text += "."
	}
	if spec := ScoreOf(all, data.Spec); spec.Count > 0 {
		text += fmt.Sprintf(" The %d peak rates are met within %s.", spec.Count, table.Percent(spec.Worst))
	}
	if suspect := ScoreOf(all, data.Suspect); suspect.Count > 0 {
		text += fmt.Sprintf(" Not scored, as they contradict their own paper or the hardware: %s.", plural(suspect.Count, "further figure", "further figures"))
	}
	return text
}

// missTable groups the misses and the suspect rows by kernel and reason.
func missTable(all []Comparison, reasons []reason) table.Table {
	type group struct{ kernel, why string }
	var order []group
	members := map[group][]Comparison{}
	for _, c := range all {
		g := group{c.Kernel(), "The cause is not known."}
		if c.Role == data.Suspect {
			g.why = "Suspect, so not scored: " + c.Note + "."
		} else if !missed(c) {
			continue
		} else if i := slices.IndexFunc(reasons, func(r reason) bool { return slices.Contains(r.rows, c.Row) }); i >= 0 {
			g.why = reasons[i].text
		}
		if members[g] == nil {
			order = append(order, g)
		}
		members[g] = append(members[g], c)
	}
	t := table.Table{Header: []string{"Figures", "Count", "Error", "Why"}}
	byMiss := func(a, b Comparison) int { return cmp.Compare(a.Miss(), b.Miss()) }
	for _, g := range order {
		misses := table.Signed(slices.MinFunc(members[g], byMiss).Miss())
		if most := table.Signed(slices.MaxFunc(members[g], byMiss).Miss()); most != misses {
			misses += " to " + most
		}
		t.Add(commonName(members[g]), strconv.Itoa(len(members[g])), misses, g.why)
	}
	return t
}

// commonName is the parts of a name, and the metric, that all the rows share.
func commonName(comparisons []Comparison) string {
	partsOf := func(c Comparison) []string { return append(strings.Split(c.Experiment, "/"), "("+c.Metric+")") }
	common := partsOf(comparisons[0])
	for _, c := range comparisons {
		common = slices.DeleteFunc(common, func(part string) bool { return !slices.Contains(partsOf(c), part) })
	}
	return strings.Join(common, " ")
}

func scatter(all []Comparison) plots.Scatter {
	f := plots.Scatter{
		Title:    "Modelled against published",
		X:        plots.Axis{Label: "Published: seconds, GFLOP/s or millions of samples a second", Scale: plots.Log},
		Y:        plots.Axis{Label: "Modelled", Scale: plots.Log},
		Diagonal: "equal", Band: tolerance,
	}
	for _, c := range all {
		point := plots.Point{X: c.Value, Y: c.Modelled, Colour: c.Kernel(), Shape: string(c.Role)}
		if c.Role == data.Bound {
			point.Label = "lower bound"
		}
		if c.Modelled > 0 {
			f.Points = append(f.Points, point)
		}
	}
	return f
}

// errorScatter shows what is too small to see on the scatter's logarithmic axes.
func errorScatter(all []Comparison) plots.Scatter {
	f := scatter(nil)
	f.Title, f.Y, f.Diagonal, f.Band = "The model's error", plots.Axis{Label: "Error", Unit: "%"}, "", 0
	for _, c := range all {
		if c.Role.Scored() {
			f.Points = append(f.Points, plots.Point{X: c.Value, Y: 100 * c.Miss(), Colour: c.Kernel(), Shape: string(c.Role)})
		}
	}
	return f
}

func writeClaims(s *section, written []*section) {
	t := table.Table{Header: []string{"Study", "Claim", "Verdict", "Evidence"}}
	tally := map[verdict]int{}
	for _, study := range written {
		for _, c := range study.claims {
			t.Add(study.id, c.words, string(c.verdict), c.evidence)
			tally[c.verdict]++
		}
	}
	if t.Rows != nil {
		s.Text("Of %d claims that the papers make in words, the model upholds %d, contradicts %d and cannot test %d. "+
			"Where a claim describes a measurement, a contradiction may be the model's failing; the evidence says.",
			len(t.Rows), tally[holds], tally[doesNotHold], tally[notTestable])
		s.Table("Claims and verdicts", "report", t)
	}
}

func writeOmissions(s *section) { s.Write(nil) }
