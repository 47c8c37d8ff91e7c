package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	spuobject "github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/runner"
	"github.com/cellbench/cellbench/internal/files"
)

// execCmd is the exec command, which runs a user's program on the Cell's worker cores, the SPEs. An SPE has a processor
// (the SPU) and a private memory (the local store), which holds the program. It reaches main memory only by DMA.
type execCmd struct {
	Files   []string `arg:"" name:"file" help:"An ELF executable, files of GNU assembly, or a program's Go files."`
	SPEs    int      `name:"spes" default:"1" placeholder:"N" help:"Run on SPEs 0 to N-1, each with its number in $3."`
	Machine string   `placeholder:"NAME" help:"ps3 by default, or qs20 for more than six SPEs."`
	Call    string   `placeholder:"SYMBOL" help:"Run only this routine, until it returns."`
	Dir     string   `placeholder:"DIR" help:"Let the program read and write the files in this folder."`
	inputFlags

	Load []string `sep:"none" placeholder:"ADDRESS[:TYPE]=FILE" help:"Copy a file into memory before the run."`
	Save []string `sep:"none" placeholder:"ADDRESS:COUNT[:TYPE]=FILE" help:"Copy memory to a file after the run."`

	// MaxCycles is a float so that it can be written as 1e10.
	MaxCycles float64 `default:"1e10" placeholder:"N" help:"Give up after this many cycles (${default})."`
	programFlags
	profileFlag
	traceFlag
	formatFlag
	machineFlags
}

func (*execCmd) Help() string {
	return `--load and --save may be repeated. They copy plain bytes, or with a TYPE an .npy array. ADDRESS is
in main memory, or in the local store if it starts with "ls:".

Examples:

  cellbench exec program.elf --spes 6 --profile spu.pprof
  cellbench exec scale.s --load 0x10000:float32=x.npy --save 0x20000:4096:float32=y.npy
  cellbench exec sum.s --call sum --reg 3=0x8000 --reg 4=256 --load ls:0x8000:float32=x.npy
  cellbench exec ring.elf --spes 2 --arg spe0:1 --arg spe1:0`
}

func (c *execCmd) Run(e *env) error {
	m, err := c.machine(c.Machine, c.SPEs)
	if err != nil {
		return err
	}
	p, err := c.loadProgram(c.Files)
	if err != nil {
		return err
	}
	s := scope{image: p.image, spes: c.SPEs, storeSize: m.SPU.LocalStore()}
	launch, err := c.launch(s, &m)
	if err != nil {
		return err
	}
	if c.Call != "" {
		p.image.Entry, err = s.routineAddress(c.Call)
		if err != nil {
			return err
		}
	}
	loads, err := s.parseRanges(loadFlag, c.Load)
	if err != nil {
		return err
	}
	saves, err := s.parseRanges(saveFlag, c.Save)
	if err != nil {
		return err
	}
	timelineFiles, err := c.timelineFiles()
	if err != nil {
		return err
	}
	inputs := slices.Concat(p.inputs, []string{c.MachineFile}, rangePaths(loads))
	outputs := slices.Concat(rangePaths(saves), timelineFiles, []string{c.Profile})
	if err := checkOutputs(outputs, inputs); err != nil {
		return err
	}
	if c.Dir != "" {
		launch.Folder, err = os.OpenRoot(c.Dir)
		if err != nil {
			return fmt.Errorf("--dir: %w", files.PathError("open", c.Dir, err))
		}
		defer launch.Folder.Close()
	}
	launch.Stdin = cancellableReader{ctx: e.ctx, reader: os.Stdin}
	return c.execute(e, execJob{machine: m, image: p.image, launch: launch, loads: loads, saves: saves})
}

// An execJob describes one run of the exec command, after its flags have been parsed and checked.
type execJob struct {
	machine      machine.Machine
	image        *spuobject.Image
	launch       runner.Launch
	loads, saves []memoryRange
}

// execute loads the job's data, runs its program, and writes the results and output files.
func (c *execCmd) execute(e *env, job execJob) error {
	bar := newProgress(e, "instructions")
	options := runner.Options{
		Profile:  c.newProfile(),
		Timeline: c.newTimeline(),
		Progress: func(done int64) { bar.set(done, unknownTotal) },
	}
	chip := runner.New(job.machine, options)
	for _, r := range job.loads {
		if err := r.load(chip, job.launch.Inputs); err != nil {
			return err
		}
	}
	result, failure := chip.Exec(e.ctx, job.image, job.launch)
	bar.clear()
	printWarnings(e, result.Warnings)
	if err := e.ctx.Err(); err != nil {
		return err
	}
	if len(result.SPEs) == 0 { // the program never started
		return failure
	}

	// After a failure, the statistics, profile and timeline are still written. The --save files are not, since the
	// memory may hold incomplete results.
	var saveErr error
	if failure == nil {
		saveErr = saveRanges(chip, job.saves)
	}
	x := execution{
		Execution: result,
		chip:      chip,
		program:   job.image.Name,
		called:    c.Call != "",
		failure:   withAdvice(failure),
	}
	profileErr := c.saveProfile(options.Profile)
	timelineErr := c.saveTimeline(e, options.Timeline)
	writeErr := x.write(e.stdout, c.Format)
	return cmp.Or(x.failure, saveErr, profileErr, timelineErr, writeErr)
}

// launch parses the flags that say how the program starts: on how many SPEs, with what inputs and for how long.
func (c *execCmd) launch(s scope, m *machine.Machine) (runner.Launch, error) {
	if c.MaxCycles < 1 || math.IsNaN(c.MaxCycles) {
		return runner.Launch{}, errors.New("--max-cycles must be at least 1")
	}
	if err := m.CheckSPEs(c.SPEs); err != nil {
		return runner.Launch{}, err
	}
	inputs, err := c.inputs(s)
	if err != nil {
		return runner.Launch{}, err
	}
	const mostCycles = math.MaxInt64 / 4 // leaves room to add cycle counts without overflow
	maxCycles := int64(min(c.MaxCycles, mostCycles))
	return runner.Launch{SPEs: c.SPEs, Inputs: inputs, MaxCycles: maxCycles}, nil
}

// routineAddress parses text, the value of --call, and returns the address of an instruction in the program.
func (s scope) routineAddress(text string) (int, error) {
	address, err := s.value("--call", text, wordBits)
	if err != nil {
		return 0, err
	}
	if address%isa.InstSize != 0 || !s.image.IsCode(int(address)) {
		return 0, fmt.Errorf("--call %s: there is no instruction at %#x", text, address)
	}
	return int(address), nil
}

// printWarnings prints the first few warnings, and says how many more there are.
func printWarnings(e *env, warnings []*runner.Fault) {
	const shown = 20 // a choice: about a screenful
	for _, w := range warnings[:min(len(warnings), shown)] {
		e.messagef("%s: warning: %v\n", e.program, withAdvice(w))
	}
	if len(warnings) > shown {
		e.messagef("%s: %d more warnings; --format json has them all\n", e.program, len(warnings)-shown)
	}
}

// withAdvice returns err, a fault or a warning, with advice added if a flag of exec bears on it.
func withAdvice(err error) error {
	var deadlock *runner.Deadlock
	isDeadlock := errors.As(err, &deadlock)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, runner.ErrNoFolder):
		return fmt.Errorf("%w; name one with --dir", err)
	case errors.Is(err, runner.ErrRunaway):
		return fmt.Errorf("%w; if it is no runaway loop, raise --max-cycles", err)
	case errors.Is(err, runner.ErrEndless):
		return fmt.Errorf("%w, whatever --max-cycles is", err)
	case isDeadlock && deadlock.WaitsForInbox():
		return fmt.Errorf("%w; that channel is blocked for good unless --inbox sends it more words", err)
	case isDeadlock && deadlock.WaitsForSignal():
		return fmt.Errorf("%w; --signal1 and --signal2 send one at the start", err)
	}
	return err
}
