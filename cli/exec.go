package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/runner"
)

type execCmd struct {
	Files     []string `arg:"" name:"file" help:"An ELF executable, or files of assembly in GNU syntax."`
	SPEs      int      `name:"spes" default:"1" placeholder:"N" help:"Run it on SPEs 0 to N-1. Each finds its number in $3."`
	Machine   string   `placeholder:"NAME" help:"ps3 by default, or qs20 for more than six SPEs."`
	Arg       []string `placeholder:"NUMBER" help:"64-bit arguments, for $4 onwards."`
	Inbox     []string `placeholder:"WORD" help:"Words to send to each SPE's inbound mailbox."`
	Load      []string `sep:"none" placeholder:"ADDRESS[:TYPE]=FILE" help:"Put a file's bytes, or an .npy array as TYPE, in main memory first. May be repeated."`
	Save      []string `sep:"none" placeholder:"ADDRESS:COUNT[:TYPE]=FILE" help:"Write bytes of main memory, or an .npy array, at the end. May be repeated."`
	MaxCycles float64  `default:"1e10" placeholder:"N" help:"Give up after this many cycles (${default})."`
	programFlags
	profileFlag
	traceFlag
	formatFlag
	machineFlags
}

func (*execCmd) Help() string {
	return `Examples:

  cellbench exec program.elf --spes 6 --profile spu.pprof
  cellbench exec scale.s --load 0x10000:float32=x.npy --save 0x20000:4096:float32=y.npy`
}

func (c *execCmd) Run(e *env) error {
	launch, err := c.launch()
	if err != nil {
		return err
	}
	m, err := c.machine(c.Machine, c.SPEs)
	if err != nil {
		return err
	}
	program, err := c.loadProgram(c.Files)
	if err != nil {
		return err
	}
	loads, saves, err := parseRanges(c.Load, c.Save)
	if err != nil {
		return err
	}
	inputs := append(program.inputs, c.MachineFile)
	outputs := []string{c.Profile, c.Trace}
	for _, r := range loads {
		inputs = append(inputs, r.path)
	}
	for _, r := range saves {
		outputs = append(outputs, r.path)
	}
	if err := checkOutputs(outputs, inputs); err != nil {
		return err
	}

	bar := newProgress(e, "instructions")
	options := runner.Options{Profile: c.newProfile(), Progress: func(done int64) { bar.set(done, -1) }}
	if options.Timeline, err = c.newTimeline(inputs...); err != nil {
		return err
	}
	chip := runner.New(m, options)
	for _, r := range loads {
		if err := r.element.load(chip, r); err != nil {
			return err
		}
	}
	result, err := chip.Exec(e.ctx, program.image, launch)
	bar.clear()
	warn(e.stderr, result.Warnings)
	if err != nil {
		return advised(err)
	}
	for _, r := range saves {
		if err := r.element.save(chip, r); err != nil {
			return err
		}
	}
	if err := cmp.Or(c.saveProfile(options.Profile), c.saveTimeline(e, options.Timeline)); err != nil {
		return err
	}
	return execution{result, chip, program.image.Name}.write(e.stdout, c.Format)
}

func (c *execCmd) launch() (runner.Launch, error) {
	launch := runner.Launch{SPEs: c.SPEs, MaxCycles: int64(min(c.MaxCycles, math.MaxInt64/4))}
	if !(c.MaxCycles >= 1) {
		return launch, errors.New("--max-cycles must be at least 1")
	}
	for _, text := range c.Arg {
		n, err := parseBits("--arg", text, 64)
		if err != nil {
			return launch, err
		}
		launch.Args = append(launch.Args, n)
	}
	for _, text := range c.Inbox {
		n, err := parseBits("--inbox", text, 32)
		if err != nil {
			return launch, err
		}
		launch.Inbox = append(launch.Inbox, uint32(n))
	}
	return launch, nil
}

// parseBits reads a signed or unsigned number, as Go writes them.
func parseBits(flag, text string, bits int) (uint64, error) {
	if n, err := strconv.ParseUint(strings.TrimSpace(text), 0, bits); err == nil {
		return n, nil
	}
	n, err := strconv.ParseInt(strings.TrimSpace(text), 0, bits)
	if err != nil {
		return 0, fmt.Errorf("%s: %q is not a whole number of %d bits, such as 4096 or 0x1000", flag, text, bits)
	}
	return uint64(n), nil
}

// machine returns a preset with the changes applied. If neither the name nor the
// file gives one, it is the PS3, unless that has too few SPEs.
func (f machineFlags) machine(name string, spes int) (m machine.Machine, err error) {
	keys, file, err := f.changes()
	if err != nil {
		return m, err
	}
	name = strings.ToLower(name)
	fallback := "ps3"
	if ps3, _ := machine.Preset(fallback); spes > ps3.SPEs() {
		fallback = "qs20"
	}
	if m, err = machine.Parse(file, cmp.Or(name, fallback)); err != nil {
		return m, err
	}
	if name != "" && m.Name != name {
		return m, fmt.Errorf("--machine is %s, but the machine file starts from %s; change one", name, m.Name)
	}
	for _, part := range keys {
		if err := m.Set(part.Key, part.Value); err != nil {
			return m, err
		}
	}
	return m, nil
}

func warn(stderr io.Writer, warnings []*runner.Fault) {
	const shown = 20
	for _, w := range warnings[:min(len(warnings), shown)] {
		fmt.Fprintln(stderr, "cellbench: warning:", w)
	}
	if len(warnings) > shown {
		fmt.Fprintf(stderr, "cellbench: %d more warnings; --format json has them all\n", len(warnings)-shown)
	}
}

// advised adds the flag that gets round a fault.
func advised(err error) error {
	switch {
	case errors.Is(err, runner.ErrRunaway):
		return fmt.Errorf("%w; if it is no runaway loop, raise --max-cycles", err)
	case errors.Is(err, runner.ErrEndless):
		return fmt.Errorf("%w, whatever --max-cycles is", err)
	case strings.Contains(err.Error(), "waits for the inbound mailbox"):
		return fmt.Errorf("%w; that channel is blocked for good unless --inbox sends it more words", err)
	}
	return err
}
