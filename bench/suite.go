package bench

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/kernels"
)

// A Suite is some kernels with different names.
type Suite []Entry

// Names lists the suite's kernels.
func (s Suite) Names() []string {
	var names []string
	for _, entry := range s {
		names = append(names, entry.Kernel.Name)
	}
	return names
}

// Find returns the entry of the kernel that a name begins with.
func (s Suite) Find(name string) (Entry, error) {
	kernel := kernels.SplitName(name).Kernel
	names := s.Names()
	i := slices.Index(names, kernel)
	if i < 0 {
		return Entry{}, fmt.Errorf("there is no kernel %q; %s", kernel, suggest.OneOf(kernel, names))
	}
	return s[i], nil
}

// Parse reads the name of an experiment of any of the kernels, with the text of
// a machine file, which may be empty.
func (s Suite) Parse(name kernels.Name, machineFile string) (kernels.Experiment, error) {
	entry, err := s.Find(name.Kernel)
	if err != nil {
		return kernels.Experiment{}, err
	}
	return entry.Kernel.ParseName(name, machineFile)
}

// Parse is [Suite.Parse] for the catalogue, from text.
func Parse(name string) (kernels.Experiment, error) {
	return Catalogue.Parse(kernels.SplitName(name), "")
}

// Expand is [Suite.Expand] for the catalogue, from text.
func Expand(pattern, machineFile string) ([]kernels.Experiment, error) {
	return Catalogue.Expand(kernels.SplitName(pattern), machineFile)
}

// Check finds the mistakes in a kernel's description that would keep its
// experiments from being named or run.
func (s Suite) Check() error {
	seen := map[string]bool{}
	for _, entry := range s {
		k := entry.Kernel
		if k == nil {
			return errors.New("an entry has no Kernel")
		}
		if seen[k.Name] {
			return fmt.Errorf("two kernels are called %s; rename one", k.Name)
		}
		seen[k.Name] = true
		if err := checkKernel(k); err != nil {
			return fmt.Errorf("kernel %q: %w", k.Name, err)
		}
	}
	return nil
}

// word matches what is safe in the name of an experiment, a benchmark or a file.
var word = regexp.MustCompile(`^[a-z0-9][a-z0-9_.+-]*$`)

func checkKernel(k *kernels.Kernel) error {
	words := slices.Concat([]string{k.Name}, k.Cases, k.Variants, k.HostVariants)
	for _, key := range k.Keys {
		words = append(words, key.Name)
	}
	for _, extra := range k.Extras {
		words = append(words, extra.Name)
	}
	for _, w := range words {
		if !word.MatchString(w) {
			return fmt.Errorf("%q cannot be part of a name; use small letters, digits and dashes", w)
		}
	}
	if k.Prepare == nil {
		return errors.New("it has no Prepare")
	}
	if k.DefaultVariant != "" && !slices.Contains(k.Variants, k.DefaultVariant) {
		return fmt.Errorf("its DefaultVariant, %s, is not among its Variants", k.DefaultVariant)
	}
	e, err := k.Parse(k.Name)
	if err != nil {
		return err
	}
	_, err = k.Parse(e.String()) // the full name spells out each default, so this checks their ranges
	return err
}
