package machine

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/cellbench/cellbench/internal/suggest"
)

//go:embed presets/*.toml
var presetFiles embed.FS

// Presets lists the names that Preset takes.
func Presets() []string {
	return []string{"ps3", "qs20", "qs22", "mercury-2.4", "mercury-3.2", "qs20-imaginary"}
}

// Preset returns the built-in machine with a name from [Presets], in upper or lower case.
func Preset(name string) (Machine, error) {
	p, ok := presets()[strings.ToLower(name)]
	if !ok {
		return Machine{}, fmt.Errorf("no machine is called %q; %s", name, suggest.OneOf(name, Presets()))
	}
	return p.machine, nil
}

// Parse reads a machine file: TOML that states its differences from a preset.
// The file names that preset as `preset = "qs20"`; if it does not, fallback is
// used. A value may stand alone, or with its source as in the presets.
func Parse(text, fallback string) (Machine, error) {
	entries, err := flatten(text)
	if err != nil {
		return Machine{}, err
	}
	name := fallback
	if e, ok := entries[presetKey]; ok {
		name = e.value
	}
	m, err := Preset(name)
	if err != nil {
		return Machine{}, err
	}
	err = m.apply(entries)
	return m, err
}

// presetKey is the one key of a machine file that is no parameter: it names the preset that the file starts from.
const presetKey = "preset"

// An entry is one value in a machine file, with the source that the file cites for it, if any.
type entry struct{ value, source string }

// apply sets the machine's parameters from a file's entries, in the order of their keys.
func (m *Machine) apply(entries map[string]entry) error {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if key == presetKey {
			continue
		}
		if err := m.Set(key, entries[key].value); err != nil {
			return err
		}
	}
	return nil
}

// flatten returns a file's values by their dotted, lower-case keys.
func flatten(text string) (map[string]entry, error) {
	var tree map[string]any
	if err := toml.Unmarshal([]byte(text), &tree); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			lines := strings.Split(text, "\n")
			// Quote the line, to reveal invisible characters such as a pasted no-break space.
			return nil, fmt.Errorf("line %d, %+.60q: %w", line, lines[line-1], err)
		}
		return nil, err
	}
	entries := map[string]entry{}
	return entries, collect(entries, "", tree)
}

// collect adds a TOML table's values to entries, with prefix before each key. An inner table that has the key "value"
// is one value with its source. Any other inner table is a section.
func collect(entries map[string]entry, prefix string, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := prefix + strings.ToLower(name)
		value := table[name]
		var source string
		if inner, ok := value.(map[string]any); ok {
			if inner["value"] == nil {
				if err := collect(entries, key+".", inner); err != nil {
					return err
				}
				continue
			}
			if err := checkSourced(prefix, key, inner); err != nil {
				return err
			}
			value = inner["value"]
			source, _ = inner["source"].(string) // a source is optional
		}
		if _, twice := entries[key]; twice {
			return fmt.Errorf("%s is set twice; keep one", key)
		}
		entries[key] = entry{value: fmt.Sprint(value), source: source}
	}
	return nil
}

// checkSourced returns an error if the table that gives key's value also holds a setting, of the section with the given
// prefix or of the whole machine. That setting would be lost. Any other name in the table is the user's own note.
func checkSourced(prefix, key string, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		lower := strings.ToLower(name)
		if IsKey(prefix+lower) || IsKey(lower) || lower == presetKey {
			return fmt.Errorf("the setting %q is inside the table of %s; move it to its own section", name, key)
		}
	}
	return nil
}

// A preset is a built-in machine, with the source of each of its values.
type preset struct {
	machine Machine
	sources map[string]string // by key
}

// presets returns the built-in machines by name, reading their files on first use. Callers must not change the map.
var presets = sync.OnceValue(func() map[string]preset {
	all := map[string]preset{}
	for _, name := range Presets() {
		if err := readPreset(name, all); err != nil {
			panic(fmt.Sprintf("preset %s: %v", name, err))
		}
	}
	return all
})

// readPreset adds the named preset to all, unless it is already there. If the preset's file is based on another
// preset, readPreset reads that one first.
func readPreset(name string, all map[string]preset) error {
	if _, done := all[name]; done {
		return nil
	}
	text, err := presetFiles.ReadFile("presets/" + name + ".toml")
	if err != nil {
		return err
	}
	entries, err := flatten(string(text))
	if err != nil {
		return err
	}
	p := preset{sources: map[string]string{}}
	if base, ok := entries[presetKey]; ok {
		if err := readPreset(base.value, all); err != nil {
			return err
		}
		p.machine = all[base.value].machine
		maps.Copy(p.sources, all[base.value].sources)
	}
	p.machine.Name = name
	for key, e := range entries {
		p.sources[key] = e.source
	}
	err = p.machine.apply(entries)
	all[name] = p
	return err
}
