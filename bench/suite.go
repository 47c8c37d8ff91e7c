package bench

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/cellbench/cellbench/internal/suggest"
	"github.com/cellbench/cellbench/kernels"
)

// A Suite is a list of kernels with distinct names.
type Suite []Entry

// Names returns the names of the suite's kernels.
func (s Suite) Names() []string {
	var names []string
	for _, entry := range s {
		names = append(names, entry.Kernel.Name)
	}
	return names
}

// Find returns the entry for a kernel. name is the kernel's name, or the name of one of its experiments.
func (s Suite) Find(name string) (Entry, error) {
	kernel := kernels.SplitName(name).Kernel
	names := s.Names()
	i := slices.Index(names, kernel)
	if i < 0 {
		return Entry{}, fmt.Errorf("there is no kernel %q; %s", kernel, suggest.OneOf(kernel, names))
	}
	return s[i], nil
}

// Parse returns the experiment that name denotes. machineFile is the contents of a TOML file that changes the machine's
// parameters, or empty.
func (s Suite) Parse(name kernels.Name, machineFile string) (kernels.Experiment, error) {
	entry, err := s.Find(name.Kernel)
	if err != nil {
		return kernels.Experiment{}, err
	}
	return entry.Kernel.ParseName(name, machineFile)
}

// Parse is like [Suite.Parse] on the [Catalogue], with the name as a string and no machine file.
func Parse(name string) (kernels.Experiment, error) {
	return Catalogue.Parse(kernels.SplitName(name), "")
}

// Expand is like [Suite.Expand] on the [Catalogue], with the pattern as a string.
func Expand(pattern, machineFile string) ([]kernels.Experiment, error) {
	return Catalogue.Expand(kernels.SplitName(pattern), machineFile)
}

// Check returns an error if two kernels share a name, or if a kernel has no Prepare or has a default that is not valid.
// It also checks that the names of kernels, cases, variants, keys and extra options are safe to use in the names of
// benchmarks and files. It does not check the entries' Benchmarks or Small.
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

// safeWord matches a word that is safe to use in the name of an experiment, a benchmark or a file.
var safeWord = regexp.MustCompile(`^[a-z0-9][a-z0-9_.+-]*$`)

// checkKernel is [Suite.Check] for one kernel.
func checkKernel(k *kernels.Kernel) error {
	words := slices.Concat([]string{k.Name}, k.Cases, k.Variants, k.HostVariants, keyNames(k))
	for _, extra := range k.Extras {
		words = append(words, extra.Name)
	}
	for _, w := range words {
		if !safeWord.MatchString(w) {
			return fmt.Errorf("%q cannot be part of a name; use small letters, digits and dashes", w)
		}
	}
	if k.Prepare == nil {
		return errors.New("it has no Prepare")
	}
	if k.DefaultVariant != "" && !slices.Contains(k.Variants, k.DefaultVariant) {
		return fmt.Errorf("its DefaultVariant, %s, is not among its Variants", k.DefaultVariant)
	}
	return checkDefaults(k)
}

// keyNames returns the names of the keys that a kernel declares.
func keyNames(k *kernels.Kernel) (names []string) {
	for _, key := range k.Keys {
		names = append(names, key.Name)
	}
	return names
}

// checkDefaults returns an error if a key's default is not valid in one of the kernel's cases. Parse checks only the
// values that a name gives, so checkDefaults parses names that spell out every default, even those of Implied keys.
func checkDefaults(k *kernels.Kernel) error {
	keys := keyNames(k)
	names := []string{k.Name}
	for _, c := range k.Cases {
		names = append(names, k.Name+"/case="+c)
	}
	for _, name := range names {
		e, err := k.Parse(name)
		if err != nil {
			return err
		}
		spelledOut := e.FullName(keys...).String()
		if _, err := k.Parse(spelledOut); err != nil {
			return err
		}
	}
	return nil
}
