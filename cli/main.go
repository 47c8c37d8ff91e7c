// Package cli implements the cellbench command.
//
// A Cell chip has one PowerPC core, the PPE, and up to eight SPEs. Each SPE has a vector processor, the SPU, which
// works in a small local store and reaches main memory by DMA. The host is the computer that runs cellbench. An
// experiment is a kernel with a value for each of its keys, and has a name such as gemm/variant=simd/spes=4. Exact mode
// executes every instruction and verifies the output, while fast mode finds only the time. docs/glossary.md explains
// the other terms.
//
// Another program can offer the same subcommands for its own kernels:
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
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/simd"
)

// commands is the grammar of the command line, for the parser kong. Each subcommand is a struct whose fields are its
// flags and arguments. Kong calls the struct's Run method to execute it, and its Help method for the detailed help.
type commands struct {
	Report      reportCmd      `cmd:"" help:"Write the whole report: RESULTS.md, its plots and index.html."`
	Compare     compareCmd     `cmd:"" help:"Print published numbers beside modelled ones."`
	List        listCmd        `cmd:"" help:"List the kernels with their keys and defaults, and the machines."`
	Run         runCmd         `cmd:"" help:"Run one experiment, verify it, and say where the time went."`
	Sweep       sweepCmd       `cmd:"" help:"Run every combination of some values, on all cores."`
	Exec        execCmd        `cmd:"" help:"Run your own SPU program: an ELF executable, assembly or Go."`
	Timing      timingCmd      `cmd:"" help:"Time each instruction and loop of SPU code, and say what would help."`
	BIC         bicCmd         `cmd:"" name:"bic" help:"Recognise faces with a Bayesian classifier."`
	Host        hostCmd        `cmd:"" help:"Time the native kernels on this computer, beside the Cell."`
	Sensitivity sensitivityCmd `cmd:"" help:"Show how the studies' errors depend on the estimated hardware parameters."`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = `Rerun published Cell Broadband Engine case studies on a timing model.

Example:

  cellbench run gemm/case=atx/variant=simd/spes=4`

func version() string {
	info, _ := debug.ReadBuildInfo() // every binary that the go command builds has it
	return fmt.Sprintf("cellbench %s, %s, %s/%s, %v",
		info.Main.Version, info.GoVersion, runtime.GOOS, runtime.GOARCH, simd.Best)
}

// An env is the environment in which a command runs. Commands take their context, output and kernels from it, so that
// tests can replace them.
type env struct {
	ctx            context.Context
	stdout, stderr io.Writer

	program string // the executable's name, for messages
	suite   bench.Suite
	// custom is true if suite came from the caller of Run instead of [bench.Catalogue]. A custom kernel has no
	// published numbers, even if it shares its name with a kernel of the catalogue.
	custom bool

	// forecastDelay is how long an exact run lasts before its length is forecast.
	forecastDelay time.Duration
}

// Main runs the process's command line, and exits. See [Run].
func Main(entries ...bench.Entry) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal then kills the process, even if the work ignores ctx
	// Go collects garbage whenever the heap has doubled, which would take a fifth of a short run's time. The ballast
	// makes the heap look larger, so collections are rarer. It is never touched, so it uses no physical memory.
	const ballastBytes = 32 * bytesize.MiB
	ballast := make([]byte, ballastBytes)
	status := Run(ctx, os.Args[1:], os.Stdout, os.Stderr, entries...)
	runtime.KeepAlive(ballast)
	stop()
	os.Exit(status)
}

// The exit statuses.
const (
	statusOK          = 0
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130 // as a shell reports SIGINT
)

// Run executes the command line args, which excludes the program's name, and returns the exit status.
//
// With no entries, the commands work on [bench.Catalogue]. Otherwise they work on the given kernels only, and the
// report shows runs of those kernels instead of the published studies.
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
		if err := e.suite.Check(); err != nil {
			return e.fail(err)
		}
	}
	return e.run(args)
}

// run parses and executes a command line, and returns the exit status.
func (e *env) run(args []string) int {
	helped := false // whether the parser has printed the help or the version
	noteHelp := func(int) { helped = true }
	parser, err := newParser(e, noteHelp)
	if err != nil {
		return e.fail(err)
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if helped {
		return statusOK
	}
	if err != nil {
		e.messagef("%s: %v (see --help)\n", e.program, err)
		return statusUsage
	}
	err = command.Run(e)
	switch {
	case errors.Is(err, context.Canceled):
		e.messagef("%s: interrupted\n", e.program)
		return statusInterrupted
	case err != nil:
		return e.fail(err)
	}
	return statusOK
}

// messagef prints an error, a warning or a remark on standard error. It escapes control characters, since a message may
// quote a file's name or contents.
func (e *env) messagef(format string, args ...any) {
	message := fmt.Appendf(nil, format, args...)
	io.WriteString(e.stderr, terminalText(message))
}

// fail prints err, and returns the exit status of a failure.
func (e *env) fail(err error) int {
	e.messagef("%s: %v\n", e.program, err)
	return statusFailed
}

// newParser returns the parser of command lines, which calls exit once it has
// printed the help or the version.
func newParser(e *env, exit func(status int)) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name(e.program),
		kong.Description(description),
		kong.Vars{"version": version()},
		bicDefaults,
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true),
		kong.Writers(e.stdout, e.stderr),
		kong.Exit(exit),
	}
	if e.custom {
		options = append(options, kong.PostBuild(func(k *kong.Kong) error {
			customiseHelp(e, k.Model)
			return nil
		}))
	}
	var grammar commands
	grammar.Run.extraFlags = newExtraFlags(e.suite)
	return kong.New(&grammar, options...)
}

// customiseHelp adapts the help to a custom suite. It rewrites the program's description, and removes the commands'
// examples, many of which use the catalogue's kernels.
func customiseHelp(e *env, app *kong.Application) {
	names := e.suite.Names()
	app.Help = fmt.Sprintf("Run %s on a timing model of the Cell Broadband Engine.\n\nExample:\n\n  %s run %s/spes=1",
		strings.Join(names, ", "), e.program, names[0])
	for _, command := range app.Children {
		// The examples come last, under a heading that may be the first line.
		prose, _, _ := strings.Cut("\n"+command.Detail, "\nExample")
		command.Detail = strings.TrimSpace(prose)
	}
}
