package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	spuobject "github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/runner"
)

// inputFlags set the initial state of the SPEs for the exec command. Each flag may be repeated. A value applies to
// every SPE unless it starts with "speN:".
//
// An SPE receives 32-bit messages in two ways: its inbound mailbox is a queue of words, and each of its two signal
// registers holds one word. Several values for one signal register are ORed together.
type inputFlags struct {
	Reg     []string `sep:"none" placeholder:"[speN:]R=VALUE,..." help:"Set a register's words to numbers or symbols."`
	Arg     []string `sep:"none" placeholder:"[speN:]NUMBER,..." help:"64-bit arguments, for $4 onwards."`
	Inbox   []string `sep:"none" placeholder:"[speN:]WORD,..." help:"Words to send to the inbound mailbox."`
	Signal1 []string `name:"signal1" sep:"none" placeholder:"[speN:]BITS" help:"Bits to send to signal register 1."`
	Signal2 []string `name:"signal2" sep:"none" placeholder:"[speN:]BITS" help:"Bits to send to signal register 2."`
}

// The widths of the values that exec's flags take.
const (
	wordBits       = 32
	doublewordBits = 64
)

// A scope holds what the values of exec's flags can refer to: the program's symbols, the SPEs and their local stores.
type scope struct {
	image     *spuobject.Image
	spes      int // the number of SPEs that run the program
	storeSize int // bytes of each local store
}

// An inputSetter parses text, one value of a flag, and applies it to one SPE's input. flag is the flag's name, for
// error messages.
type inputSetter func(in *runner.Input, flag, text string) error

// inputs parses the flags and returns the initial state of each SPE, indexed by the SPE's number.
func (f inputFlags) inputs(s scope) ([]runner.Input, error) {
	addArg := func(in *runner.Input, v uint64) { in.Args = append(in.Args, v) }
	addMail := func(in *runner.Input, v uint64) { in.Inbox = append(in.Inbox, uint32(v)) }
	addSignal1 := func(in *runner.Input, v uint64) { in.Signals[0] |= uint32(v) }
	addSignal2 := func(in *runner.Input, v uint64) { in.Signals[1] |= uint32(v) }
	flags := []struct {
		name  string
		texts []string
		apply inputSetter
	}{
		{name: "--reg", texts: f.Reg, apply: s.setRegister},
		{name: "--arg", texts: f.Arg, apply: s.eachValue(doublewordBits, addArg)},
		{name: "--inbox", texts: f.Inbox, apply: s.eachValue(wordBits, addMail)},
		{name: "--signal1", texts: f.Signal1, apply: s.eachValue(wordBits, addSignal1)},
		{name: "--signal2", texts: f.Signal2, apply: s.eachValue(wordBits, addSignal2)},
	}
	inputs := make([]runner.Input, s.spes)
	for _, flag := range flags {
		for _, text := range flag.texts {
			spe, rest, err := s.cutSPE(flag.name, text)
			if err != nil {
				return nil, err
			}
			for _, in := range inputsOf(spe, inputs) {
				if err := flag.apply(in, flag.name, rest); err != nil {
					return nil, err
				}
			}
		}
	}
	return inputs, nil
}

// everySPE is used in place of an SPE's number when a flag's value has no "speN:" prefix.
const everySPE = -1

// inputsOf returns pointers to the entries of inputs that spe selects: one SPE's, or all of them for everySPE.
func inputsOf(spe int, inputs []runner.Input) []*runner.Input {
	var selected []*runner.Input
	for id := range inputs {
		if spe == everySPE || spe == id {
			selected = append(selected, &inputs[id])
		}
	}
	return selected
}

var spePrefix = regexp.MustCompile(`^spe(\d+):`)

// cutSPE removes a prefix such as "spe2:" from text, and returns the SPE's number, or everySPE if there is no prefix.
func (s scope) cutSPE(flag, text string) (spe int, rest string, err error) {
	match := spePrefix.FindStringSubmatch(text)
	if match == nil {
		return everySPE, text, nil
	}
	prefix, number := match[0], match[1]
	spe, err = strconv.Atoi(number)
	if err != nil || spe >= s.spes {
		return 0, "", fmt.Errorf("%s %s: with --spes %d, the last SPE is spe%d", flag, text, s.spes, s.spes-1)
	}
	return spe, strings.TrimPrefix(text, prefix), nil
}

// eachValue returns a setter that parses a list of values, each bits wide, and calls add for each value.
func (s scope) eachValue(bits int, add func(*runner.Input, uint64)) inputSetter {
	return func(in *runner.Input, flag, text string) error {
		values, err := s.values(flag, text, bits)
		if err != nil {
			return err
		}
		for _, v := range values {
			add(in, v)
		}
		return nil
	}
}

// setRegister is the inputSetter for --reg. It fills the register's four words from the first, so a single value goes
// in the first word, where the SPU keeps scalars (the "preferred word").
func (s scope) setRegister(in *runner.Input, flag, text string) error {
	var register runner.Register
	name, list, _ := strings.Cut(text, "=")
	words, err := s.values(flag, list, wordBits)
	if err != nil {
		return err
	}
	number, err := strconv.Atoi(strings.TrimPrefix(name, "$"))
	wordsFit := len(words) >= 1 && len(words) <= len(register)
	if err != nil || !wordsFit {
		return fmt.Errorf("%[1]s %[2]s: write %[1]s 3=64 for the preferred word, or %[1]s 3=1,2,3,4 for all four",
			flag, text)
	}
	for i, word := range words {
		register[i] = uint32(word)
	}
	if in.Registers == nil {
		in.Registers = map[int]runner.Register{}
	}
	in.Registers[number] = register
	return nil
}

// values parses a comma-separated list of values. The list may be empty, and may end in a comma.
func (s scope) values(flag, list string, bits int) ([]uint64, error) {
	var values []uint64
	for _, text := range kong.SplitEscaped(list, ',') {
		v, err := s.value(flag, text, bits)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// symbolPattern matches a symbol, and any offset after a plus sign.
var symbolPattern = regexp.MustCompile(`^([\pL_.][^+]*)(?:\+(.*))?$`)

// value reads a number, or a symbol of the program with an optional offset, as in "table+16".
func (s scope) value(flag, text string, bits int) (uint64, error) {
	match := symbolPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return parseBits(flag, text, bits)
	}
	symbol, offsetText := match[1], match[2]
	address, err := s.image.Lookup(symbol)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", flag, err)
	}
	offset, err := parseBits(flag, cmp.Or(offsetText, "0"), bits)
	if err != nil {
		return 0, err
	}
	return uint64(address) + offset, nil
}

// parseBits parses an integer in Go's syntax that fits in the given number of bits, either signed or unsigned. A
// negative number is returned in 64-bit two's complement, whatever bits is, so adding it to an address subtracts.
func parseBits(flag, text string, bits int) (uint64, error) {
	const baseFromPrefix = 0
	number := strings.TrimSpace(text)
	unsigned, err := strconv.ParseUint(number, baseFromPrefix, bits)
	if err == nil {
		return unsigned, nil
	}
	signed, err := strconv.ParseInt(number, baseFromPrefix, bits)
	if err != nil {
		return 0, fmt.Errorf("%s: %q is not a whole number of %d bits, such as 4096 or 0x1000", flag, text, bits)
	}
	return uint64(signed), nil
}
