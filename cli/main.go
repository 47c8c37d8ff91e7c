// Package cli is the cellbench command. A program of your own can be the same
// command for your kernels:
//
//	func main() { cli.Main(bench.Entry{Kernel: stencil}) }
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/internal/simd"
)

type commands struct {
	Report      reportCmd      `cmd:"" help:"Write the whole report: RESULTS.md, its plots and index.html."`
	Compare     compareCmd     `cmd:"" help:"Print published numbers beside modelled ones."`
	List        listCmd        `cmd:"" help:"List the kernels with their keys and defaults, and the machines."`
	Run         runCmd         `cmd:"" help:"Run one experiment, verify it, and say where the time went."`
	Sweep       sweepCmd       `cmd:"" help:"Run every combination of some values, on all cores."`
	Exec        execCmd        `cmd:"" help:"Run your own SPU program: an ELF executable, assembly or Go."`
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

	program string // its name, for messages
	suite   bench.Suite
	// custom says that the suite is a user's. Nothing is then published, even for
	// a kernel that has the name of one in the catalogue.
	custom bool

	// forecastDelay is how long an exact run lasts before its length is forecast.
	forecastDelay time.Duration
}

// Main runs the process's command line, and exits. See [Run].
func Main(entries ...bench.Entry) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends even work that does not look at ctx
	// Go collects garbage each time that the heap has doubled, which would be a fifth of a short run's time. This counts
	// towards the heap, and takes no memory, as it is never touched.
	ballast := make([]byte, 32<<20)
	status := Run(ctx, os.Args[1:], os.Stdout, os.Stderr, entries...)
	runtime.KeepAlive(ballast)
	stop()
	os.Exit(status)
}

// The exit statuses other than 0.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130 // as a shell reports SIGINT
)

// Run executes a command line, without the program's name, and returns the exit status.
//
// With no entries it is cellbench. With some, the commands know those kernels
// alone, and the report has their runs in place of the published studies.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, entries ...bench.Entry) int {
	e := &env{
		ctx:           ctx,
		stdout:        stdout,
		stderr:        stderr,
		program:       "cellbench",
		suite:         bench.Catalogue,
		forecastDelay: defaultForecastDelay,
	}
	if len(entries) > 0 {
		e.program = strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
		e.suite = entries
		e.custom = true
	}
	return e.run(args)
}

// run parses and executes a command line, and returns the exit status.
func (e *env) run(args []string) int {
	helped := false // whether the parser has printed the help or the version
	parser, err := newParser(e, func(int) { helped = true })
	if err != nil {
		fmt.Fprintf(e.stderr, "%s: %v\n", e.program, err)
		return statusFailed
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		fmt.Fprintf(e.stderr, "%s: %v (see --help)\n", e.program, err)
		return statusUsage
	}
	err = command.Run(e)
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintf(e.stderr, "%s: interrupted\n", e.program)
		return statusInterrupted
	case err != nil:
		fmt.Fprintf(e.stderr, "%s: %v\n", e.program, err)
		return statusFailed
	}
	return 0
}

// newParser returns the parser of command lines, which calls exit once it has
// printed the help or the version.
func newParser(e *env, exit func(status int)) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name(e.program),
		kong.Description(description),
		kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true),
		kong.Writers(e.stdout, e.stderr),
		kong.Exit(exit),
	}
	if e.custom {
		if err := e.suite.Check(); err != nil {
			return nil, err
		}
		options = append(options, kong.PostBuild(func(k *kong.Kong) error {
			customiseHelp(e, k.Model)
			return nil
		}))
	}
	return kong.New(&commands{Run: runCmd{extraFlags: newExtraFlags(e.suite)}}, options...)
}

// customiseHelp takes out the examples, which are of the catalogue's kernels.
func customiseHelp(e *env, app *kong.Application) {
	names := e.suite.Names()
	app.Help = fmt.Sprintf("Run %s on a timing model of the Cell Broadband Engine.\n\nExample:\n\n  %s run %s/spes=1",
		strings.Join(names, ", "), e.program, names[0])
	for _, command := range app.Children {
		command.Detail = ""
	}
}
