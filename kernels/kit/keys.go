package kit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/kernels"
)

// auto is the value of a Choice that is left to the kernel.
const auto = "auto"

// Choice returns an implied key for a size that the code's author chooses, such
// as a tile's side. It takes the multiples of step up to most. Its default is
// "auto", since the usual choice depends on the variant and the machine;
// [kernels.Experiment.Int] reads that as 0.
func Choice(name, meaning string, step, most int) kernels.Key {
	allowed := fmt.Sprintf("a whole number from 1 to %d", most)
	if step > 1 {
		allowed = fmt.Sprintf("a multiple of %d from %[1]d to %d", step, most)
	}
	parse := func(text string) (string, error) {
		if text == auto {
			return auto, nil
		}
		n, err := strconv.Atoi(text)
		if err != nil || n < step || n > most || n%step != 0 {
			return "", fmt.Errorf("%s is %s; use %s, or %s", name, text, allowed, auto)
		}
		return strconv.Itoa(n), nil
	}
	return kernels.Key{Name: name, Meaning: meaning + ": " + allowed, Parse: parse, Default: auto, Implied: true}
}

// CellOnly refuses any of the named keys that an experiment on the host has changed.
func CellOnly(e kernels.Experiment, names ...string) error {
	for _, key := range e.Kernel.Keys {
		if slices.Contains(names, key.Name) && e.Value(key.Name) != key.Default {
			return fmt.Errorf("%s applies to the Cell's code; leave it out for machine=host", key.Name)
		}
	}
	return nil
}

// Without returns the key that leaves out one of a kernel's fitted code shapes: ways of
// writing the code that were chosen because they cost what a paper measured.
// It changes nothing in a variant that lacks the shape.
func Without(shapes ...string) kernels.Key {
	return kernels.Key{
		Name:    "without",
		Meaning: "a fitted code shape to leave out",
		Values:  append([]string{"none"}, shapes...),
		Default: "none",
		Implied: true,
	}
}
