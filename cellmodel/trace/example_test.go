package trace_test

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

func ExampleBreakdown() {
	cycles := trace.Breakdown{trace.DualIssue: 60, trace.SingleIssue: 15, trace.DMAWait: 25}
	fmt.Println(cycles.Total(), cycles.Share(trace.DualIssue, trace.SingleIssue))
	// Output: 100 0.75
}
