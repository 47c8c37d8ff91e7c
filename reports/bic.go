package reports

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels/bic/biccell"
	"github.com/cellbench/cellbench/plots"
)

// A bicProgram is one of the thesis's two applications.
type bicProgram struct {
	Case, Title string
	OnSPEs      bicTiming // the time in the products
	Whole       bicTiming
	PartsTable  int           // the number of the thesis's table that has Parts
	Parts       comparisonSet // the times outside the products
}

// A bicTiming is one measure of a program, where the thesis prints it, and what we find.
type bicTiming struct {
	Tables, Figures string // their numbers in the thesis
	Rows            comparisonSet
	Plot            plots.Bars
}

var bicPrograms = []bicProgram{
	{
		Case: "train", Title: "Training", PartsTable: 19,
		OnSPEs: bicTiming{Tables: "13 and 14", Figures: "28 and 29"},
		Whole:  bicTiming{Tables: "17 and 18", Figures: "32 and 33"},
	},
	{
		Case: "project", Title: "Projection", PartsTable: 22,
		OnSPEs: bicTiming{Tables: "15 and 16", Figures: "30 and 31"},
		Whole:  bicTiming{Tables: "20 and 21", Figures: "34 and 35"},
	},
}

// bicFindings are what prose/bic.tmpl shows.
type bicFindings struct {
	Rows     comparisonSet
	Programs []bicProgram
	SpeedUps table.Table
	Stagger  stagger

	// These are of the thesis's best code.
	Training, Projection Comparison // on six SPEs
	ProjectionOn4        Comparison

	// These are the seconds that the projection spends in its products: on so many SPEs, and on the Pentium 4.
	ProductsOn1, ProductsOn2, ProductsOn6 float64
	PentiumProducts                       float64

	TunedProjection float64 // the seconds of the whole projection in `tuned`

	Shares    table.Table
	Parts     plots.Stack
	Precision bicPrecision
	Errata    table.Table
}

func writeBIC(s *section) {
	s.Sweep("bic/case=all/variant=all/spes=1,2,4,6")
	best := func(program string, spes int) Comparison {
		return s.Compare("bic/case=%s/variant=unrolled/spes=%d/metric=seconds", program, spes)[0]
	}
	products := func(spes int) float64 { return s.Metric(s.Run("bic/case=project/spes=%d", spes), "spe-seconds") }
	f := bicFindings{
		Rows:            s.Beside("bic/role=predict,fit"),
		SpeedUps:        speedUpTable(),
		Stagger:         s.stagger("bic/case=project/metric=spe-seconds/spes=4,6"),
		Training:        best("train", 6),
		Projection:      best("project", 6),
		ProjectionOn4:   best("project", 4),
		ProductsOn6:     products(6),
		ProductsOn1:     products(1),
		ProductsOn2:     products(2),
		PentiumProducts: s.Published("multiply-seconds", "bic/case=project/machine=pentium4"),
		TunedProjection: s.Run("bic/case=project/variant=tuned").Seconds,
		Shares:          bicShares(s),
		Parts:           bicParts(s),
		Precision:       findBICPrecision(s),
		Errata:          table.Table{Header: []string{"Where", "Correction"}},
	}
	for _, p := range bicPrograms {
		p.find(s)
		f.Programs = append(f.Programs, p)
		problem := "bic/case=" + p.Case
		f.SpeedUps.Add(s.speedUpCells(p.Title+": the products", problem, productsTime)...)
		f.SpeedUps.Add(s.speedUpCells(p.Title+": whole program", problem, wholeTime)...)
	}
	for _, c := range f.Rows.All {
		if c.Note != "" {
			f.Errata.Add(c.Source, c.Note)
		}
	}
	s.Write(f)
}

func (p *bicProgram) find(s *section) {
	problem := "bic/case=" + p.Case
	results := s.Sweep("%s/variant=all/spes=1,2,4,6", problem)

	p.OnSPEs.Rows = s.Beside("%s/metric=spe-seconds/spes=all", problem)
	p.OnSPEs.Plot = s.thesisBars(p.Title+": time in the products", results, "spe-seconds")
	p.OnSPEs.Plot.Levels = s.pentiumLine(problem, "multiply-seconds")

	p.Whole.Rows = s.Beside("%s/metric=seconds/spes=all", problem)
	p.Whole.Plot = s.thesisBars(p.Title+": whole program", results, "seconds")
	p.Whole.Plot.Levels = s.pentiumLine(problem, "seconds")

	p.Parts = s.Beside("%s/metric=ppe-seconds,add-seconds,merge-seconds,schedule-seconds", problem)
}

// bicShares sets the products' share of the work beside the thesis's profile.
func bicShares(s *section) table.Table {
	t := table.Table{Header: []string{
		"Program", "Products", "Share of the operations", "Share of the time, one SPE",
		"Table 2: share of a Pentium 4's time",
	}}
	for _, p := range bicPrograms {
		r := s.Run("bic/case=%s/variant=reference/spes=1", p.Case)
		var products int
		var otherOperations float64
		for _, w := range biccell.Workloads(r.Experiment) {
			otherOperations += float64(w.Elements)
			products += w.Products()
		}
		profiled := s.Published("multiply-percent", "bic/case=%s/machine=pentium4", p.Case) / 100
		ofOperations := multiplyAdds(r) / (multiplyAdds(r) + otherOperations)
		ofTime := s.Metric(r, "spe-seconds") / r.Seconds
		t.Add(p.Title, table.Count(products),
			table.Percent(ofOperations), table.Percent(ofTime), table.Percent(profiled))
	}
	return t
}

// bicParts draws the parts that the thesis divides a program's time into.
func bicParts(s *section) plots.Stack {
	stack := plots.Stack{
		Title: "BIC on six SPEs: where the time goes",
		X:     plots.Axis{Label: "Share of the time", Unit: "%"},
		Share: true,
		Parts: []string{"PPE code", "SPE code", "adding", "merging", "scheduling"},
	}
	for _, r := range s.Sweep("bic/case=train,project/variant=unrolled,tuned") {
		e := r.Experiment
		row := plots.Row{Name: fmt.Sprintf("%s %s, %s", e.Case(), e.Variant(), table.Seconds(r.Seconds))}
		for _, part := range []string{"ppe", "spe", "add", "merge", "schedule"} {
			row.Values = append(row.Values, s.Metric(r, part+"-seconds"))
		}
		stack.Rows = append(stack.Rows, row)
	}
	return stack
}
