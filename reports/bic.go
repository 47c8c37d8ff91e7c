package reports

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels/bic/biccell"
	"github.com/cellbench/cellbench/plots"
)

// A bicProgram holds the findings for one of the two programs of the BIC face recogniser: training or projection.
type bicProgram struct {
	Case, Title string        // the value of the key "case", and the program's name in the report
	OnSPEs      bicTiming     // the time of the matrix products, which run on the SPEs
	Whole       bicTiming     // the time of the whole program
	Parts       comparisonSet // the times of the work other than the products
	PartsTable  int           // the number of the table in the thesis that gives Parts
}

// A bicTiming compares one of a program's times with the thesis, for each variant and SPE count.
type bicTiming struct {
	Tables, Figures string // the numbers of the thesis's tables and figures that give this time
	Rows            comparisonSet
	Plot            plots.Bars
}

// bicPrograms says where the thesis reports each program. [bicProgram.find] fills in the other fields, on a copy.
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

// bicFindings holds the values that prose/bic.tmpl shows.
type bicFindings struct {
	Rows     comparisonSet // all the predicted and fitted rows
	Programs []bicProgram
	SpeedUps table.Table // see [bicSpeedUps]
	Stagger  stagger     // what the SPEs' staggered start does to the projection's products on four and six SPEs

	// These compare the whole programs' times in `unrolled`, which is the thesis's best code.
	Training, Projection Comparison // on six SPEs
	ProjectionOn4        Comparison // on four SPEs

	// These are the seconds that the projection spends in matrix products, in `unrolled` and on the Pentium 4.
	ProductsOn1, ProductsOn2, ProductsOn6 float64 // on 1, 2 and 6 SPEs
	PentiumProducts                       float64 // on the Pentium 4

	TunedProjection float64 // the seconds that the whole projection takes in `tuned`, on six SPEs

	Shares    table.Table // see [bicShares]
	Parts     plots.Stack // see [bicParts]
	Precision bicPrecision
	Errata    table.Table // our corrections to the thesis's numbers
}

func writeBIC(s *section) {
	s.Sweep("bic/case=all/variant=all/spes=1,2,4,6") // runs in parallel, and caches the results for the calls below
	best := func(program string, spes int) Comparison {
		return s.CompareOne("bic/case=%s/variant=unrolled/spes=%d/metric=seconds", program, spes)
	}
	products := func(spes int) float64 {
		return s.Metric(s.Run("bic/case=project/variant=unrolled/spes=%d", spes), "spe-seconds")
	}
	f := bicFindings{
		Rows:            s.CompareSet("bic/role=predict,fit"),
		SpeedUps:        bicSpeedUps(s.source),
		Stagger:         findStagger(s.source, "bic/case=project/metric=spe-seconds/spes=4,6"),
		Training:        best("train", 6),
		Projection:      best("project", 6),
		ProjectionOn4:   best("project", 4),
		ProductsOn1:     products(1),
		ProductsOn2:     products(2),
		ProductsOn6:     products(6),
		PentiumProducts: s.Published("multiply-seconds", "bic/case=project/machine=pentium4"),
		TunedProjection: s.Run("bic/case=project/variant=tuned/spes=6").Seconds,
		Shares:          bicShares(s.source),
		Parts:           bicParts(s.source),
		Precision:       findBICPrecision(s.source),
	}
	for _, p := range bicPrograms {
		p.find(s.source)
		f.Programs = append(f.Programs, p)
	}
	f.Errata = errataTable(f.Rows)
	s.Write(f)
}

// bicSpeedUps tabulates the speed-ups of six SPEs over the Pentium 4, for each program and for its products alone.
func bicSpeedUps(s *source) table.Table {
	t := speedUpTable()
	for _, p := range bicPrograms {
		problem := "bic/case=" + p.Case
		t.Add(speedUpCells(s, p.Title+": the products", problem, productsTime)...)
		t.Add(speedUpCells(s, p.Title+": whole program", problem, wholeTime)...)
	}
	return t
}

// errataTable lists the rows that have a note. On the thesis's predicted and fitted rows, a note records a correction
// to the number.
func errataTable(rows comparisonSet) table.Table {
	t := table.Table{Header: []string{"Where", "Correction"}}
	for _, c := range rows.All {
		if c.Note != "" {
			t.Add(c.Source, c.Note)
		}
	}
	return t
}

// find runs the program, and fills in its comparisons and plots.
func (p *bicProgram) find(s *source) {
	problem := "bic/case=" + p.Case
	results := s.Sweep("%s/variant=all/spes=1,2,4,6", problem)

	p.OnSPEs.Rows = s.CompareSet("%s/metric=spe-seconds/spes=all", problem)
	p.OnSPEs.Plot = thesisBars(s, p.Title+": time in the products", results, "spe-seconds")
	p.OnSPEs.Plot.Levels = pentiumLine(s, problem, "multiply-seconds")

	p.Whole.Rows = s.CompareSet("%s/metric=seconds/spes=all", problem)
	p.Whole.Plot = thesisBars(s, p.Title+": whole program", results, "seconds")
	p.Whole.Plot.Levels = pentiumLine(s, problem, "seconds")

	p.Parts = s.CompareSet("%s/metric=ppe-seconds,add-seconds,merge-seconds,schedule-seconds", problem)
}

// bicShares tabulates the matrix products' share of each program's operations and time. The last column is the share
// that the thesis measured on a Pentium 4.
func bicShares(s *source) table.Table {
	t := table.Table{Header: []string{
		"Program", "Products", "Share of the operations", "Share of the time, one SPE",
		"Table 2: share of a Pentium 4's time",
	}}
	for _, p := range bicPrograms {
		r := s.Run("bic/case=%s/variant=reference/spes=1", p.Case)
		var products int
		var otherOperations float64 // one for each iteration of the loops outside the products
		for _, w := range biccell.Workloads(r.Experiment) {
			otherOperations += float64(w.Elements)
			products += w.Products()
		}
		pentiumPercent := s.Published("multiply-percent", "bic/case=%s/machine=pentium4", p.Case)
		productOperations := multiplyAdds(r) // likewise one for each iteration of a product's inner loop
		ofOperations := productOperations / (productOperations + otherOperations)
		ofTime := s.Metric(r, "spe-seconds") / r.Seconds
		t.Add(p.Title, table.Count(products),
			table.Percent(ofOperations), table.Percent(ofTime), table.Percent(pentiumPercent/100))
	}
	return t
}

// bicParts plots how each program's time divides into the five parts that the thesis reports.
func bicParts(s *source) plots.Stack {
	parts := []struct{ metric, label string }{
		{metric: "ppe-seconds", label: "PPE code"},
		{metric: "spe-seconds", label: "SPE code"},
		{metric: "add-seconds", label: "adding"},
		{metric: "merge-seconds", label: "merging"},
		{metric: "schedule-seconds", label: "scheduling"},
	}
	stack := plots.Stack{
		Title: "BIC on six SPEs: where the time goes",
		X:     plots.Axis{Label: "Share of the time", Unit: "%"},
		Share: true,
	}
	for _, part := range parts {
		stack.Parts = append(stack.Parts, part.label)
	}
	for _, r := range s.Sweep("bic/case=train,project/variant=unrolled,tuned/spes=6") {
		e := r.Experiment
		row := plots.Row{Name: fmt.Sprintf("%s %s, %s", e.Case(), e.Variant(), table.Seconds(r.Seconds))}
		for _, part := range parts {
			row.Values = append(row.Values, s.Metric(r, part.metric))
		}
		stack.Rows = append(stack.Rows, row)
	}
	return stack
}
