package listing

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Stalls words what an instruction waited for, such as "5 for $7".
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

func (i *Issue) pairing() string {
	if i.Dual {
		return "dual"
	}
	return ""
}

// Write prints a routine: its instructions, then its loops, then the advice.
func (r *Routine) Write(w io.Writer) error {
	rows := [][]string{{"address", "source", "pipe", "cycle", "pair", "stall", "trip cycle", "pair", "stall", "instruction"}}
	for i := range r.Lines {
		l := &r.Lines[i]
		row := []string{fmt.Sprintf("%05x", l.Address), l.Source, l.Pipe, fmt.Sprint(l.Cycle), l.pairing(), l.Stalls(), "", "", "", "  " + l.Text}
		if s := l.Steady; s != nil {
			row[6], row[7], row[8] = fmt.Sprint(s.Cycle), s.pairing(), s.Stalls()
		}
		if l.Label != "" {
			rows = append(rows, []string{9: l.Label + ":"})
		}
		rows = append(rows, row)
	}
	// A column that is empty throughout takes no room.
	widths := make([]int, len(rows[0]))
	for _, row := range rows[1:] {
		for c, cell := range row {
			if cell != "" {
				widths[c] = max(widths[c], len(cell), len(rows[0][c]))
			}
		}
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s: %d instructions, %d cycles straight through\n\n", r.Name, len(r.Lines), r.Cycles)
	blanks := strings.Repeat(" ", slices.Max(widths)+2)
	for _, row := range rows {
		for c, cell := range row {
			switch {
			case widths[c] == 0:
			case c == len(row)-1:
				out.WriteString(cell + "\n")
			case c == 3 || c == 6:
				out.WriteString(blanks[:widths[c]-len(cell)] + cell + "  ")
			default:
				out.WriteString(cell + blanks[:widths[c]-len(cell)+2])
			}
		}
	}
	for _, l := range r.Loops {
		fmt.Fprintf(out, "\nloop %s (%05x to %05x): %.6g cycles a trip; bottleneck: %s\n", l.Name, l.First, l.Last, l.Cycles, l.Bottleneck)
		fmt.Fprintf(out, "  %d even and %d odd instructions, and a recurrence of %.4g cycles\n", l.Even, l.Odd, l.Recurrence)
		fmt.Fprintf(out, "  %.6g cycles issue, %.6g wait for operands, %.6g for double precision and %.6g for branches\n", l.Issuing, l.Dependency, l.DPStall, l.Branch)
		if l.Partial {
			fmt.Fprintln(out, "  calls count as branches, and inner loops as one trip")
		}
	}
	if r.Untimed > 0 {
		fmt.Fprintf(out, "\n%d more loops are not timed: the program has too many\n", r.Untimed)
	}
	for i, a := range r.Advice {
		if i == 0 {
			fmt.Fprintln(out, "\nadvice:")
		}
		fmt.Fprintf(out, "  %s: %s\n", a.Place, a.Text)
	}
	return out.Flush()
}
