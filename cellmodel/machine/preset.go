package machine

import (
	"embed"
	"fmt"
	"maps"
	"strings"
	"sync"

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

// readPreset adds the named preset to the given ones, unless it is already there. If the preset's file is based on
// another preset, readPreset reads that one first.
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
