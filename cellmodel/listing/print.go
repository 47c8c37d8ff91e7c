package listing

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// Stalls says how many cycles an instruction waited, and why. For example, "5 for $7" is five cycles for register 7.
func (i *Issue) Stalls() string {
	var causes []string
	if i.DPStall > 0 {
		causes = append(causes, fmt.Sprint(i.DPStall, " DP"))
	}
	if i.Branch > 0 {
		causes = append(causes, fmt.Sprint(i.Branch, " branch"))
	}
	if i.Dependency > 0 {
		causes = append(causes, fmt.Sprint(i.Dependency, " for ", i.Awaited))
	}
	return strings.Join(causes, ", ")
}

// A column describes one of the columns that are printed to the left of the instruction.
type column struct {
	heading    string
	alignRight bool
}

// columns lists the columns in order. The last three repeat the three before them, for a trip (an iteration) of a loop
// that has reached its steady state.
var columns = [...]column{
	{heading: "address"}, {heading: "source"}, {heading: "pipe"},
	{heading: "cycle", alignRight: true}, {heading: "pair"}, {heading: "stall"},
	{heading: "trip cycle", alignRight: true}, {heading: "pair"}, {heading: "stall"},
}

// A row is one line of the listing.
type row struct {
	cells [len(columns)]string
	text  string // the instruction, or a label
}

// cells returns the text of an issue's three columns. All three are empty if i is nil.
func (i *Issue) cells() (cycle, pair, stall string) {
	if i == nil {
		return "", "", ""
	}
	if i.Dual {
		pair = "dual"
	}
	return fmt.Sprint(i.Cycle), pair, i.Stalls()
}

func (l *Line) row() row {
	cycle, pair, stall := l.Issue.cells()
	tripCycle, tripPair, tripStall := l.Steady.cells()
	address := fmt.Sprintf("%05x", l.Address)
	return row{
		cells: [...]string{address, l.Source, l.Pipe, cycle, pair, stall, tripCycle, tripPair, tripStall},
		text:  "  " + l.Text,
	}
}

// Write prints a routine: its instructions, then its loops, then the advice.
func (r *Routine) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s: %d instructions, %d cycles straight through\n\n", r.Name, len(r.Lines), r.Cycles)
	r.writeLines(out)
	for _, l := range r.Loops {
		l.write(out)
	}
	if r.Untimed > 0 {
		fmt.Fprintf(out, "\n%d more loops are not timed: the program has too many\n", r.Untimed)
	}
	if len(r.Advice) > 0 {
		fmt.Fprintln(out, "\nadvice:")
	}
	for _, a := range r.Advice {
		fmt.Fprintf(out, "  %s: %s\n", a.Place, a.Text)
	}
	return out.Flush()
}

// writeLines prints the table of r's instructions and labels. It aligns the columns itself, because text/tabwriter
// cannot align some columns to the left and others to the right. Package table can, but it chooses a column's side
// from its cells, and would take a stall such as "6 DP" for a quantity.
func (r *Routine) writeLines(out *bufio.Writer) {
	var rows []row
	for i := range r.Lines {
		l := &r.Lines[i]
		if l.Label != "" {
			rows = append(rows, row{text: l.Label + ":"})
		}
		rows = append(rows, l.row())
	}

	// A column that is empty throughout keeps a width of zero, and is left out.
	var widths [len(columns)]int
	for i := range rows {
		for c, cell := range rows[i].cells {
			if cell != "" {
				widths[c] = max(widths[c], len(cell), len(columns[c].heading))
			}
		}
	}

	headings := row{text: "instruction"}
	for c := range columns {
		headings.cells[c] = columns[c].heading
	}
	headings.write(out, widths[:])
	for i := range rows {
		rows[i].write(out, widths[:])
	}
}

// write prints the row, with each cell padded to its column's width. It leaves out the columns of width zero.
func (r *row) write(out *bufio.Writer, widths []int) {
	for c, cell := range r.cells {
		if widths[c] == 0 {
			continue
		}
		padding := strings.Repeat(" ", widths[c]-len(cell))
		if columns[c].alignRight {
			out.WriteString(padding + cell + "  ")
		} else {
			out.WriteString(cell + padding + "  ")
		}
	}
	out.WriteString(r.text + "\n")
}

// write prints the summary of a loop.
func (l *Loop) write(out io.Writer) {
	fmt.Fprintf(out, "\nloop %s (%05x to %05x): %.6g cycles per trip; bottleneck: %s\n",
		l.Name, l.First, l.Last, l.Cycles, l.Bottleneck)
	if l.Source != "" {
		fmt.Fprintf(out, "  from %s\n", l.Source)
	}
	fmt.Fprintf(out, "  %d even and %d odd instructions, and a recurrence of %.4g cycles\n",
		l.Even, l.Odd, l.Recurrence)
	fmt.Fprintf(out, "  %.6g cycles issue, %.6g wait for operands, %.6g for double precision and %.6g for branches\n",
		l.Issuing, l.Dependency, l.DPStall, l.Branch)
	if l.Partial {
		fmt.Fprintln(out, "  calls count as branches, and inner loops as one trip")
	}
}
