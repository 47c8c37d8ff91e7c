// Cellbench reruns published Cell Broadband Engine case studies.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"
)

type cli struct {
	Report reportCmd `cmd:"" help:"Write the whole report: RESULTS.md, its figures and index.html."`
	BIC    bicCmd    `cmd:"" name:"bic" help:"Recognise faces with the Bayesian intrapersonal/extrapersonal classifier."`
}

// env is what a command may use of the outside world.
type env struct {
	ctx            context.Context
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run executes a command line and returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	helped := false
	parser := kong.Must(&cli{}, kong.Name("cellbench"), kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }))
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
