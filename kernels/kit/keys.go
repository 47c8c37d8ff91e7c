package kit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/kernels"
)

// auto is the value of a Choice that is left to the kernel.
const auto = "auto"

// Choice returns a key for a tuning parameter, such as a tile's side. The key accepts the multiples of step from step
// to most, and "auto". The default is "auto", because the best value depends on the variant and the machine. An
// experiment's name omits the key while it has that default. [kernels.Experiment.Int] returns 0 for "auto".
func Choice(name, meaning string, step, most int) kernels.Key {
	return NumberOr(auto, name, meaning, step, most)
}

// NumberOr is like [Choice], but the key's default is the given word in place of "auto".
func NumberOr(word, name, meaning string, step, most int) kernels.Key {
	numbers := "a whole number"
	if step > 1 {
		numbers = fmt.Sprintf("a multiple of %d", step)
	}
	allowed := fmt.Sprintf("%s from %d to %d, or %s", numbers, step, most, word)
	parse := func(text string) (string, error) {
		if text == word {
			return word, nil
		}
		n, err := strconv.Atoi(text)
		inRange := step <= n && n <= most
		if err != nil || !inRange || n%step != 0 {
			return "", fmt.Errorf("%s is %s; use %s", name, text, allowed)
		}
		return strconv.Itoa(n), nil
	}
	return kernels.Key{Name: name, Meaning: meaning, Parse: parse, Range: allowed, Default: word, Implied: true}
}

// ChoiceAmong is like [Choice], but the key accepts the given numbers and "auto".
func ChoiceAmong(name, meaning string, numbers ...string) kernels.Key {
	values := append([]string{auto}, numbers...)
	return kernels.Key{Name: name, Meaning: meaning, Values: values, Default: auto, Implied: true}
}

// CellOnly returns an error if any of the named keys differs from its default. A kernel calls it for an experiment
// on the host, with the keys that affect only the Cell's code.
func CellOnly(e kernels.Experiment, names ...string) error {
	for _, key := range e.Kernel.Keys {
		if slices.Contains(names, key.Name) && e.Value(key.Name) != key.Default {
			return fmt.Errorf("%s applies to the Cell's code; leave it out for machine=host", key.Name)
		}
	}
	return nil
}

// Without returns the key "without", whose value names a fitted code shape to leave out. A fitted code shape is a
// way of writing the code that was chosen because its cost matches a paper's measurement. The key has no effect on
// a variant that lacks the shape.
func Without(shapes ...string) kernels.Key {
	return kernels.Key{
		Name:    "without",
		Meaning: "a fitted code shape to leave out",
		Values:  append([]string{"none"}, shapes...),
		Default: "none",
		Implied: true,
	}
}
