package probe

import (
	"context"
	"embed"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/runner"
)

// programs holds the probes' assembly sources. Each repeats a loop TRIPS times, and tripCycles defines that symbol.
//
//go:embed programs/*.s
var programs embed.FS

// tripCycles runs the named program on spes SPEs, and returns the cycles per trip of its loop. prelude is assembled
// first, and defines any macro that the program needs. The result is the difference between a long and a short run, so
// that the costs of starting and ending cancel.
func tripCycles(ctx context.Context, m machine.Machine, name, prelude string, spes int) (float64, error) {
	// Both counts are choices. More trips would give a steadier mean under contention, and take longer.
	const shortTrips, longTrips = 50, 450
	source, err := programs.ReadFile("programs/" + name)
	if err != nil {
		return 0, err
	}
	var cycles [2]int64
	for i, trips := range [2]int{shortTrips, longTrips} {
		text := fmt.Sprintf(".set TRIPS,%d\n%s\n%s", trips, prelude, source)
		image, err := asmtext.Assemble(name, text)
		if err != nil {
			return 0, err
		}
		chip := runner.New(m, runner.Options{})
		execution, err := chip.Exec(ctx, image, runner.Launch{SPEs: spes})
		if err != nil {
			return 0, err
		}
		cycles[i] = execution.Cycles()
	}
	return float64(cycles[1]-cycles[0]) / (longTrips - shortTrips), nil
}

// branchLoop times a loop in cycles per trip. Its first instruction is given: either a branch hint (hbrr) or a no-op
// (lnop). The hint can use the labels loop, at the top, and back, at the closing branch.
func branchLoop(first string) measure {
	return func(ctx context.Context, m machine.Machine) (float64, error) {
		return tripCycles(ctx, m, "branch.s", ".macro first\n"+first+"\n.endm", 1)
	}
}

// contended times a loop that several SPEs run at once, in ns per trip of one SPE.
func contended(name string, spes int) measure {
	return func(ctx context.Context, m machine.Machine) (float64, error) {
		cycles, err := tripCycles(ctx, m, name, "", spes)
		return cycles / m.ClockGHz, err
	}
}

// handOver times the passing of a cache line from one SPE to another, in ns.
func handOver(ctx context.Context, m machine.Machine) (float64, error) {
	const spes = 2 // they take turns, so the line passes to each of them once per trip
	nsPerTrip, err := contended("handover.s", spes)(ctx, m)
	return nsPerTrip / spes, err
}
