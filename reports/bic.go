package reports

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/bic/biccell"
	"github.com/cellbench/cellbench/plots"
)

// A bicProgram is one of the thesis's two applications, and where it prints them.
type bicProgram struct {
	name, title            string
	speTables, totalTables string
	partsTable             int
	speFigure, totalFigure int     // each is followed by its comparison with the Pentium 4
	productsPercent        float64 // of the Pentium 4's time, in Table 2
}

var bicPrograms = []bicProgram{
	{"train", "Training", "13 and 14", "17 and 18", 19, 28, 32, 60.88 + 33.85},
	{"project", "Projection", "15 and 16", "20 and 21", 22, 30, 34, 90.90},
}

var bicParts = []string{"ppe", "spe", "add", "merge", "schedule"}

func writeBIC(s *section) {
	s.Sweep("bic/case=all/variant=all/spes=1,2,4,6")
	thesis, tuned := s.Run("bic/case=project"), s.Run("bic/case=project/variant=tuned")
	s.Text("The whole recogniser, less file I/O. Its products are those of the gemm study, with no further fitting; the PPE's own code, "+
		"adding, merging and scheduling are named costs, fitted to Tables 19 and 22. On six SPEs the thesis's projection takes %s, of which the SPEs work for %s. "+
		"`tuned` keeps its threads resident and projects each image once, and takes %s: %s as fast as the published time.",
		table.Seconds(thesis.Seconds), table.Seconds(s.Metric(thesis, "spe-seconds")), table.Seconds(tuned.Seconds),
		table.Times(s.Published("seconds", "bic/case=project")/tuned.Seconds))
	s.Explain("bic/case=project/metric=seconds/spes=4", "The model charges each thread start alike; the thesis's cost little up to four SPEs, and far more on six.")
	s.Explain("bic/case=train/spes=4,6", "In training, the thesis's products take longer on four and six SPEs than the same products do alone.")

	for _, p := range bicPrograms {
		s.Heading(p.title)
		results := s.Sweep("bic/case=%s/variant=all/spes=1,2,4,6", p.name)
		s.CompareTable("Time on the SPEs: Tables "+p.speTables, "bic/metric=spe-seconds/spes=all/case="+p.name)
		bicBars(s, p, results, "spe-seconds", "multiply-seconds", "time in the products", p.speFigure)
		s.CompareTable("Whole program: Tables "+p.totalTables, "bic/metric=seconds/spes=all/case="+p.name)
		bicBars(s, p, results, "seconds", "seconds", "whole program", p.totalFigure)
		s.CompareTable(fmt.Sprintf("The PPE's parts on six SPEs: Table %d", p.partsTable),
			"bic/metric=ppe-seconds,add-seconds,merge-seconds,schedule-seconds/case="+p.name)
	}
	bicShares(s)
	bicPrecision(s)
	bicSlips(s)

	four := s.Run("bic/case=project/spes=4")
	gain := four.Seconds/thesis.Seconds - 1
	s.Claim("Projection gains almost nothing from four SPEs to six", holdsIf(gain < 0.05), "six are %s faster in the model, whose thread starts all cost the same", table.Percent(gain))
	p4 := s.Published("multiply-seconds", "bic/case=project/machine=pentium4")
	one, two := s.Metric(s.Run("bic/case=project/spes=1"), "spe-seconds"), s.Metric(s.Run("bic/case=project/spes=2"), "spe-seconds")
	s.Claim("Projection's products need two SPEs to beat the Pentium 4", holdsIf(two < p4 && p4 < one),
		"%s on one and %s on two, against %s", table.Seconds(one), table.Seconds(two), table.Seconds(p4))
}

// bicBars draws a pair of the thesis's figures as one: the variants at each SPE
// count, with the Pentium 4 across them.
func bicBars(s *section, p bicProgram, results []*kernels.Result, metric, pentiumMetric, what string, figure int) {
	g := s.Grid(results, metric, "variant", "spes")
	s.Figure(fmt.Sprintf("bic-%s-%s", p.name, metric), fmt.Sprintf("Figures %d and %d, with `tuned` added.", figure, figure+1), plots.Bars{
		Title: p.title + ": " + what, XLabel: "SPEs", Groups: g.groups, Y: plots.Axis{Label: "Time", Unit: "s"}, Series: g.Series(),
		Levels: []plots.Level{{Name: "Pentium 4 (published)", Value: s.Published(pentiumMetric, "bic/case=%s/machine=pentium4", p.name)}},
	})
}

func bicShares(s *section) {
	s.Heading("Where the work is")
	t := table.Table{Header: []string{"Program", "Products", "Share of the operations", "Share of the time, one SPE", "Table 2: share of a Pentium 4's time"}}
	stack := plots.Stack{Title: "BIC on six SPEs: where the time goes", X: plots.Axis{Label: "Share of the time", Unit: "%"}, Share: true,
		Parts: []string{"PPE code", "SPE code", "adding", "merging", "scheduling"}}
	for _, p := range bicPrograms {
		r := s.Run("bic/case=%s/variant=reference/spes=1", p.name)
		var products int
		var others float64
		for _, w := range biccell.Workloads(r.Experiment) {
			others += float64(w.Elements)
			for _, step := range w.Steps {
				products += step.Times * len(step.Products)
			}
		}
		multiplyAdds := r.Work.Amount / 2
		t.Add(p.title, table.Count(products), table.Percent(multiplyAdds/(multiplyAdds+others)),
			table.Percent(s.Metric(r, "spe-seconds")/r.Seconds), table.Percent(p.productsPercent/100))
		for _, r := range s.Sweep("bic/case=%s/variant=unrolled,tuned", p.name) {
			row := plots.Row{Name: fmt.Sprintf("%s %s, %s", p.name, r.Experiment.Variant(), table.Seconds(r.Seconds))}
			for _, part := range bicParts {
				row.Values = append(row.Values, s.Metric(r, part+"-seconds"))
			}
			stack.Rows = append(stack.Rows, row)
		}
	}
	s.Table("The matrix products' share. An operation is a multiply-add, or a trip of another loop; the eigensolver is not counted", "", t)
	s.Figure("bic-parts", "The parts of Tables 19 and 22, and what `tuned` leaves of them.", stack)
}

// bicPrecision scores generated faces twice: with each sum added in order, and
// with the thesis's tiles on the modelled SPEs.
func bicPrecision(s *section) {
	studio, plain := bic.Studio{People: 8, Shots: 4, Seed: 1}, bic.Engine{Multiplier: bic.Host{Plain: true}, Thesis: true}
	e := s.Run("bic/case=project").Experiment
	var distances [2]bic.Distances
	var ranked [2][]string
	s.Do(func(ctx context.Context, _ cellmodel.Options) error {
		faces, err := studio.Faces(ctx)
		if err != nil {
			return err
		}
		pairs, err := bic.DrawPairs(studio.List(), 20, 1)
		if err != nil {
			return err
		}
		model, err := plain.Train(ctx, faces, pairs, bic.DefaultCutoff)
		if err != nil {
			return err
		}
		faces = faces[:12]
		if distances[0], err = plain.Project(ctx, model, faces); err != nil {
			return err
		}
		_, err = biccell.Run(ctx, e, nil, func(cell bic.Engine) (err error) {
			distances[1], err = cell.Project(ctx, model, faces)
			return err
		})
		return err
	})
	for i, d := range distances {
		for probe := range d.Names {
			order := slices.Clone(d.Names)
			distance := func(name string) float64 { return d.MAP.At(slices.Index(d.Names, name), probe) }
			slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
			ranked[i] = append(ranked[i], order...)
		}
	}
	worst, same := biccell.Disagreement(distances[1], distances[0]), slices.Equal(ranked[0], ranked[1])
	s.Claim("Blocking changes results only after the tenth digit, and changes no decision (section 5.3)", holdsIf(worst < 1e-10 && same),
		"executed on %d generated faces, the distances agree to %.0f digits, and the rankings are %s",
		len(distances[0].Names), min(math.Floor(-math.Log10(worst)), 16), map[bool]string{true: "the same", false: "different"}[same])
}

func bicSlips(s *section) {
	s.Heading("The thesis's slips")
	t := table.Table{Header: []string{"Where", "Correction"}}
	rows, err := Select("bic/spes=all")
	s.Check(err)
	for _, row := range rows {
		if row.Note != "" {
			t.Add(row.Source, row.Note)
		}
	}
	s.Table("Corrections made in the published figures", "", t)
}
