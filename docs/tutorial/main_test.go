package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r", "")
}

// readPage returns the tutorial's text. It skips the test in a copy of this folder, which has no page beside it.
func readPage(t *testing.T) string {
	const path = "../tutorial.md"
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the tutorial's page is not beside this folder")
	}
	return read(t, path)
}

func TestThePageShowsThisCodeAndItsOutput(t *testing.T) {
	var truth strings.Builder
	if err := report(&truth); err != nil {
		t.Fatal(err)
	}
	output := truth.String()
	sources, _ := filepath.Glob("*.go")
	for _, path := range sources {
		truth.WriteString(read(t, path))
	}
	blocks := regexp.MustCompile("(?s)```(?:go|text)\n(.*?)```").FindAllStringSubmatch(readPage(t), -1)
	for _, block := range blocks {
		if !strings.Contains(truth.String(), block[1]) {
			t.Errorf("the page has\n%s\nwhich is neither in the code nor in its output:\n%s", block[1], output)
		}
	}
	if len(blocks) == 0 {
		t.Error("the page has no code")
	}
}

func TestAMissingWaitIsARace(t *testing.T) {
	hasty := func(j job, s *cellmodel.SPE) {
		in := s.Alloc(blockBytes)
		s.Get(in, j.x, blockBytes, 0)
		s.Call(j.routine, in, s.Alloc(blockBytes))
	}
	ps3, _ := machine.Preset("ps3")
	block := make([]float32, blockFloats)
	_, err := simulate(ps3, step{"hasty", simd, hasty, 1}, block, block)
	if err == nil || !strings.Contains(err.Error(), "DMA race") {
		t.Errorf("got %v", err)
	}
}
