package machine

import (
	"fmt"
	"os"
	"slices"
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
		got, err := Parse(text, "ps3")
		if err != nil || got != want {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestAFileOfTheFirstReleaseLoadsWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/first-release.toml")
	if err != nil {
		t.Fatal(err)
	}
	m, err := Parse(string(text), "qs20")
	if err != nil {
		t.Fatal(err)
	}
	entries, _ := flatten(string(text))
	for _, p := range m.Changes() {
		if p.Value != entries[p.Key].value {
			t.Errorf("%s is %s, and the file has %q", p.Key, p.Value, entries[p.Key].value)
		}
	}
	got, want := len(m.Changes()), len(entries)-1
	if got != want { // one entry is the preset
		t.Errorf("%d of the file's %d values changed the machine", got, want)
	}
}

func TestPlaces(t *testing.T) {
	const x = Vacant
	for _, c := range []struct {
		order string
		spes  int
		want  []int
	}{
		{"1-X-0-2", 3, []int{1, x, 0, 2}},
		{"1-x-0-2", 2, []int{1, x, 0, x}},
		{"1-x-0-7", 4, []int{1, 2, 0, 3}},
		{"0-2-3-1", 8, []int{0, 2, 4, 6, 7, 5, 3, 1}},
	} {
		var m Machine
		if err := m.Set("eib.spe_order", c.order); err != nil {
			t.Fatal(err)
		}
		got := m.EIB.SPEOrder.Places(c.spes)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s with %d SPEs gives %v, want %v", c.order, c.spes, got, c.want)
		}
		order := m.Get("eib.spe_order")
		if order != strings.ToLower(c.order) {
			t.Errorf("%s reads back as %s", c.order, order)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"[spu]\ndp_stal = 0":      `did you mean "spu.dp_stall"`,
		"dp_stall = 0":            `did you mean "spu.dp_stall"`,
		"clock_ghz = 0":           "from 0.1 to 100",
		"clock_ghz = nan":         "from 0.1 to 100",
		"eib.spe_order = '0-1-0'": "two places",
		"eib.spe_order = '0,1'":   "as in 0-1-x-2",
		"eib.spe_order = '0-16'":  "from 0 to 15",
		"eib.spe_order = ''":      "from 0 to 15",
		"eib.spe_order = '0" + strings.Repeat("-x", 16) + "'": "at most 16 places",
		"chips = 1.5":                 "whole number",
		"chips = 1\nChips = 2":        "twice",
		"preset = 'qs21'":             "qs20",
		"clock_ghz\u00a0= 4":          `line 1, "clock_ghz\u00a0= 4"`,
		"clock_ghz = [\n":             "line",
		"\n\nclock_ghz = 3,2":         "line 3",
		"[spu]\ndp_compare = 'maybe'": "true or false",
	} {
		_, err := Parse(text, "ps3")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestASettingBesideAValueIsRefused(t *testing.T) {
	_, err := Parse("[spu.dp_stall]\nvalue = 0\nbranch_miss = 3", "ps3")
	if err == nil || !strings.Contains(err.Error(), "branch_miss") {
		t.Errorf("got %v, want an error that names branch_miss", err)
	}
}

func TestANoteBesideAValueIsAllowed(t *testing.T) {
	m, err := Parse("[spu.dp_stall]\nvalue = 3\nnote = 'mine'", "ps3")
	if err != nil || m.Get("spu.dp_stall") != "3" {
		t.Errorf("got a stall of %s, and %v", m.Get("spu.dp_stall"), err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("preset = 'qs20'\n[spu]\ndp_stall = { value = 0 }")
	f.Add("spes_per_chip = 16\neib.spe_order = '3-x-0'")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse(text, "ps3")
		if err != nil {
			return
		}
		places := m.EIB.SPEOrder.Places(m.SPEsPerChip)
		if m.SPEs() < 1 || m.SPEs() > MaxSPEs || len(places) > MaxSPEsPerChip {
			t.Errorf("accepted %d SPEs, in %d places", m.SPEs(), len(places))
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
