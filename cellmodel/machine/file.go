package machine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Parse reads a machine file: TOML that states its differences from a preset.
// The file names that preset as `preset = "qs20"`; if it does not, fallback is
// used. A value may stand alone, or in a table that also cites its source:
// `{ value = 3.2, source = "..." }`.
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
		return nil, withLine(text, err)
	}
	entries := map[string]entry{}
	err := collect(entries, "", tree)
	return entries, err
}

// withLine adds the number and the text of the faulty line to an error from decoding text, if the error has a position.
func withLine(text string, err error) error {
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := decodeErr.Position()
	lines := strings.Split(text, "\n")
	// Quote the line, to reveal invisible characters such as a pasted no-break space.
	return fmt.Errorf("line %d, %+.60q: %w", line, lines[line-1], err)
}

// collect adds a TOML table's values to entries, with prefix before each key. An inner table that has the key "value"
// is one value with its source. Any other inner table is a section.
func collect(entries map[string]entry, prefix string, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := prefix + strings.ToLower(name)
		inner, isTable := table[name].(map[string]any)
		var err error
		switch {
		case !isTable:
			err = addEntry(entries, key, entry{value: fmt.Sprint(table[name])})
		case inner["value"] == nil:
			err = collect(entries, key+".", inner)
		default:
			err = addSourced(entries, prefix, key, inner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addEntry adds e to entries. It refuses a key that is already there, as when a file capitalises it in two ways.
func addEntry(entries map[string]entry, key string, e entry) error {
	if _, twice := entries[key]; twice {
		return fmt.Errorf("%s is set twice; keep one", key)
	}
	entries[key] = e
	return nil
}

// addSourced adds to entries the value and the source that table gives for key. prefix is that of key's section. It
// refuses a table that also holds a setting, which would be lost. Any other name in the table is the user's own note.
func addSourced(entries map[string]entry, prefix, key string, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		lower := strings.ToLower(name)
		if IsKey(prefix+lower) || IsKey(lower) || lower == presetKey {
			return fmt.Errorf("the setting %q is inside the table of %s; move it to its own section", name, key)
		}
	}
	source, _ := table["source"].(string) // a source is optional
	return addEntry(entries, key, entry{value: fmt.Sprint(table["value"]), source: source})
}
