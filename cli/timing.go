package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/disasm"
	"github.com/cellbench/cellbench/cellmodel/listing"
	"github.com/cellbench/cellbench/cellmodel/machine"
	spuobject "github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/kernels"
)

// timingCmd lists SPU code with the cycle in which each instruction issues, or exports the code.
type timingCmd struct {
	Files   []string `arg:"" name:"file|name" help:"An ELF executable, files of assembly or Go, or an experiment."`
	Routine string   `placeholder:"NAME" help:"Only this routine."`
	Export  string   `placeholder:"FILE" help:"Write the code to this .s or .elf file, instead of listing it."`
	Machine string   `placeholder:"NAME" help:"ps3 by default, or an experiment's own."`
	programFlags
	formatFlag
	machineFlags
}

func (*timingCmd) Help() string {
	return `Examples:

  cellbench timing loop.s
  cellbench timing start.S kernel.S -D UNROLL=4 -I include
  cellbench timing gemm/variant=simd --machine qs22
  cellbench timing loop.s --export loop.elf`
}

func (c *timingCmd) Run(e *env) error {
	if err := checkOutputs([]string{c.Export}, []string{c.MachineFile}); err != nil {
		return err
	}
	load := c.loadFiles
	if c.isExperiment(e) {
		load = c.loadExperiment
	}
	code, err := load(e)
	if err != nil {
		return err
	}
	if c.Export != "" {
		return c.export(e, code.images)
	}
	routines, err := c.analyse(e, code)
	if err != nil {
		return err
	}
	if c.Format == "table" && code.heading != "" {
		fmt.Fprintf(e.stdout, "%s\n\n", code.heading)
	}
	return writeListings(e.stdout, c.Format, &code.machine, routines)
}

// analyse times the routines of code, and returns those that --routine selects. It warns of code that can be timed
// but not run, because a symbol could not be linked.
func (c *timingCmd) analyse(e *env, code timedCode) ([]*listing.Routine, error) {
	var routines []*listing.Routine
	for _, image := range code.images {
		if image.Unlinked != nil {
			e.messagef("%s: warning: %v\n", e.program, image.Unlinked)
		}
		routines = append(routines, listing.Analyse(image, code.machine.SPU.Timing())...)
	}
	routines, err := keepNamed(routines, c.Routine, func(r *listing.Routine) string { return r.Name })
	if err != nil && isGoFile(c.Files[0]) {
		return nil, fmt.Errorf("%w (a function is listed inside its callers, unless it is marked //go:noinline)", err)
	}
	return routines, err
}

// isExperiment reports whether there is a single argument and it names an experiment. An existing file of the same name
// takes precedence.
func (c *timingCmd) isExperiment(e *env) bool {
	info, err := os.Stat(c.Files[0])
	isFile := err == nil && !info.IsDir()
	_, err = e.suite.Find(c.Files[0])
	isKernel := err == nil
	return len(c.Files) == 1 && isKernel && !isFile
}

// A timedCode is the SPU code that the timing command analyses, with the machine to time it on.
type timedCode struct {
	images  []*spuobject.Image
	machine machine.Machine
	heading string // the table format's first line; empty for files, unless a flag names or changes the machine
}

// loadFiles builds a program from the files that the arguments name.
func (c *timingCmd) loadFiles(e *env) (timedCode, error) {
	first := c.Files[0]
	looksLikeExperiment := filepath.Ext(first) == "" || strings.Contains(first, "=")
	mayBeExperiment := len(c.Files) == 1 && looksLikeExperiment
	_, err := os.Stat(first)
	if errors.Is(err, fs.ErrNotExist) && mayBeExperiment {
		_, whyNoKernel := e.suite.Find(first) // not nil, or isExperiment would have been true
		return timedCode{}, fmt.Errorf("there is no file %s, and %w", first, whyNoKernel)
	}
	const spes = 1 // a listing times one SPU
	m, err := c.machine(c.Machine, spes)
	if err != nil {
		return timedCode{}, err
	}
	p, err := c.loadProgram(c.Files)
	if err != nil {
		return timedCode{}, err
	}
	if err := checkOutputs([]string{c.Export}, p.inputs); err != nil {
		return timedCode{}, err
	}
	code := timedCode{images: []*spuobject.Image{p.image}, machine: m}
	hasMachineFlags := c.Machine != "" || c.changesMachine()
	if hasMachineFlags {
		code.heading = machineKeys(&m)
	}
	return code, nil
}

// loadExperiment runs the named experiment, and returns the SPU routines that the run loaded. The run is in fast mode,
// unless the experiment needs its data.
func (c *timingCmd) loadExperiment(e *env) (code timedCode, err error) {
	if c.hasProgramFlags() {
		return code, errors.New("-D, -I and --image are for files, and not for an experiment")
	}
	name := c.Files[0]
	if c.Machine != "" {
		name += "/machine=" + c.Machine
	}
	experiment, err := c.experiment(e.suite, name)
	if err != nil {
		return code, err
	}
	if experiment.OnHost() {
		return code, errors.New("the host runs no SPU code; leave out machine=host")
	}
	fast := kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}}
	result, err := kernels.Run(e.ctx, experiment, fast)
	if err != nil {
		return code, err
	}
	if len(result.Routines) == 0 {
		return code, fmt.Errorf("%v only moves data, and has no routine to list", experiment)
	}
	return timedCode{images: imagesOf(result.Routines), machine: experiment.Machine, heading: experiment.String()}, nil
}

// imagesOf returns an image for each routine. Routines that share a name become name, name.2, name.3 and so on, so that
// --routine can tell them apart.
func imagesOf(routines []*asm.Routine) []*spuobject.Image {
	var images []*spuobject.Image
	seen := map[string]int{} // the number of routines so far with each name
	for _, r := range routines {
		named := *r // a copy, so that r keeps its name
		seen[r.Name]++
		if seen[r.Name] > 1 {
			named.Name += "." + strconv.Itoa(seen[r.Name])
		}
		images = append(images, spuobject.FromRoutine(&named))
	}
	return images
}

// keepNamed returns the items whose name is want, or all items if want is empty. It filters items in place, and returns
// an error if none is left.
func keepNamed[T any](items []T, want string, name func(T) string) ([]T, error) {
	var names []string
	for _, item := range items {
		names = append(names, name(item))
	}
	items = slices.DeleteFunc(items, func(item T) bool { return want != "" && name(item) != want })
	if len(items) == 0 {
		advice := suggest.Or(want, names, listRoutines(names, want))
		return nil, fmt.Errorf("there is no routine %q; %s", want, advice)
	}
	return items, nil
}

// listRoutines returns a suggestion that lists some of names. If any names contain part, it lists only those.
func listRoutines(names []string, part string) string {
	const shown = 20 // a choice, which keeps the message to a few lines of a terminal
	lacksPart := func(name string) bool { return !strings.Contains(name, part) }
	similar := slices.DeleteFunc(slices.Clone(names), lacksPart)
	if len(similar) > 0 {
		names = similar
	}
	if len(names) > shown {
		names = slices.Concat(names[:shown], []string{"others"})
	}
	return "try " + strings.Join(names, ", ")
}

// export writes one of images to the --export file, in the format that the file's extension names.
func (c *timingCmd) export(e *env, images []*spuobject.Image) error {
	if c.Routine != "" && !c.isExperiment(e) {
		return errors.New("a file is exported whole; leave out --routine")
	}
	images, err := keepNamed(images, c.Routine, func(image *spuobject.Image) string { return image.Name })
	if err != nil {
		return err
	}
	if len(images) > 1 {
		var names []string
		for _, image := range images {
			names = append(names, strconv.Quote(image.Name))
		}
		return fmt.Errorf("choose the one to export with --routine: %s", strings.Join(names, ", "))
	}
	switch files.Extension(c.Export) {
	case ".s", ".asm":
		return files.Write(c.Export, func(w io.Writer) error { return disasm.Write(w, images[0]) })
	case ".elf":
		return files.Write(c.Export, images[0].WriteELF)
	}
	return fmt.Errorf("%q names no format; end it in .s for assembly, or .elf", c.Export)
}
