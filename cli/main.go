// Package cli is the cellbench command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/cellbench/cellbench/internal/simd"
)

type cli struct {
	Report      reportCmd      `cmd:"" help:"Write the whole report: RESULTS.md, its figures and index.html."`
	Compare     compareCmd     `cmd:"" help:"Print published figures beside modelled ones."`
	List        listCmd        `cmd:"" help:"List the kernels with their keys and defaults, and the machines."`
	Run         runCmd         `cmd:"" help:"Run one experiment, verify it, and say where the time went."`
	Sweep       sweepCmd       `cmd:"" help:"Run every combination of some values, on all cores."`
	Exec        execCmd        `cmd:"" help:"Run your own SPU program: an ELF executable or assembly."`
	Timing      timingCmd      `cmd:"" help:"List when each instruction issues, each loop's bottleneck, and what would help."`
	BIC         bicCmd         `cmd:"" name:"bic" help:"Recognise faces with the Bayesian intrapersonal/extrapersonal classifier."`
	Host        hostCmd        `cmd:"" help:"Time the native kernels on this computer, beside the Cell."`
	Sensitivity sensitivityCmd `cmd:"" help:"Show how the studies' errors depend on the estimated hardware parameters."`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = `Rerun published Cell Broadband Engine case studies on a timing model.

Example:

  cellbench run gemm/case=atx/variant=simd/spes=4`

func version() string {
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("cellbench %s, %s, %s/%s, %v",
		info.Main.Version, info.GoVersion, runtime.GOOS, runtime.GOARCH, simd.Best)
}

// env is what a command may use of the outside world.
type env struct {
	ctx            context.Context
	stdout, stderr io.Writer
}

// Main runs the command line and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends even work that does not look at ctx
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run executes a command line and returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	helped := false
	parser := kong.Must(&cli{}, kong.Name("cellbench"), kong.Description(description), kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.WithHyphenPrefixedParameters(true),
		kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "cellbench: %v (see --help)\n", err)
		return 2
	}
	switch err := command.Run(&env{ctx, stdout, stderr}); {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "cellbench: interrupted")
		return 130
	case err != nil:
		fmt.Fprintln(stderr, "cellbench:", err)
		return 1
	}
	return 0
}
