package duel

import (
	"fmt"
	"io"
	"runtime"

	"github.com/cellbench/cellbench/internal/si"
	"github.com/cellbench/cellbench/internal/simd"
)

// rowFormat is the format of a line of the table.
const rowFormat = "| %-52s | %-5s | %9s | %9s | %7s | %6s | %6s |\n"

// printHeading prints the title and the column heads of p's table.
func (p Peer) printHeading(w io.Writer) {
	fmt.Fprintf(w, "\n%s beside %s (%s, %s, %d cores)\n\n",
		p.Kernel, p.Version, runtime.Version(), simd.Best, runtime.NumCPU())
	fmt.Fprintf(w, rowFormat, "Case", "Size", "Ours", "Peer", "GFLOP/s", "Ratio", "Median")
	fmt.Fprintf(w, rowFormat, "---", "---", "--:", "--:", "--:", "--:", "--:")
}

// printRow prints the line of the table for c. The times and the rate are those of the fastest samples. A ratio above
// 1 means that our side is faster.
func (c Case) printRow(w io.Writer, name string, ours, theirs samples) {
	size := "other"
	if c.Paper {
		size = "paper"
	}
	gflops := ""
	if c.Flops > 0 {
		gflops = fmt.Sprintf("%.1f", c.Flops/ours.fastest()) // operations per nanosecond
	}
	fastestRatio := fmt.Sprintf("%.2f", theirs.fastest()/ours.fastest())
	medianRatio := fmt.Sprintf("%.2f", theirs.median()/ours.median())
	ourTime := duration(ours.fastest())
	theirTime := duration(theirs.fastest())
	fmt.Fprintf(w, rowFormat, name, size, ourTime, theirTime, gflops, fastestRatio, medianRatio)
}

// duration formats a time in nanoseconds to three significant digits, with a suitable unit. It does not use
// table.Seconds, which gives four digits and would add package table's dependencies to this module.
func duration(ns float64) string {
	const nsPerSecond = 1e9
	// Three digits round 999.5 and above to 1000. Dividing by this moves those values on to the next prefix.
	const roundsToOne = 0.9995
	seconds := ns / nsPerSecond
	prefix, factor := si.Prefix(seconds/roundsToOne, "s")
	return fmt.Sprintf("%.3g %ss", seconds/factor, prefix)
}
