package machine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

func TestEveryParameterHasASourceAndAMeaning(t *testing.T) {
	for _, name := range Presets() {
		m, err := Preset(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range m.Parameters() {
			if p.Source == "" || p.Meaning == "" {
				t.Errorf("%s: %+v", name, p)
			}
		}
		if name == "ps3" && m.SPU.Timing() != isa.CellBE {
			t.Errorf("the builder schedules for %+v, but a PS3 has %+v", isa.CellBE, m.SPU.Timing())
		}
	}
}

func TestFileStatesDifferences(t *testing.T) {
	want, _ := Preset("qs22")
	want.ClockGHz, want.Memory.PeakGBs = 4, 51.2
	for _, text := range []string{
		"preset = 'qs22'\nclock_ghz = 4\n[memory]\npeak_gbs = 51.2",
		"# mine\r\n\r\nPreset = 'QS22'\r\nCLOCK_GHZ = 4.0\r\nmemory.peak_gbs = { value = 51.2, source = 'a wish' }\r\n",
	} {
		if got, err := Parse(text, "ps3"); err != nil || got != want {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"[spu]\ndp_stal = 0":          `did you mean "spu.dp_stall"`,
		"dp_stall = 0":                `did you mean "spu.dp_stall"`,
		"clock_ghz = 0":               "from 0.1 to 100",
		"clock_ghz = nan":             "from 0.1 to 100",
		"chips = 1.5":                 "whole number",
		"chips = 1\nChips = 2":        "twice",
		"preset = 'qs21'":             "qs20",
		"\n\nclock_ghz = 3,2":         "line 3",
		"[spu]\ndp_compare = 'maybe'": "true or false",
	} {
		if _, err := Parse(text, "ps3"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("preset = 'qs20'\n[spu]\ndp_stall = { value = 0 }")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := Parse(text, "ps3"); err == nil && (m.SPEs() < 1 || m.SPEs() > MaxSPEs) {
			t.Errorf("accepted %d SPEs", m.SPEs())
		}
	})
}

func Example() {
	m, _ := Preset("ps3")
	if err := m.Set("spu.dp_stall", "0"); err != nil {
		panic(err)
	}
	for _, p := range m.Changes() {
		fmt.Println(p.Key, p.Value)
	}
	// Output: spu.dp_stall 0
}
